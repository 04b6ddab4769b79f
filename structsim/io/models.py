"""Model files: a zip archive of ``model.json`` and ``.npy`` arrays, with no pickle in it."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from structsim import learn
from structsim.data.ragged import Array
from structsim.engine.machine import TooLargeError, require_memory
from structsim.engine.sinks import whole_file
from structsim.io.codec import decode, decode_fields, encode_fields
from structsim.io.text import existing
from structsim.messages import silenced

FORMAT_VERSION = 1
_FORMAT = "structsim model"
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RuntimeError)
_BAD_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, MemoryError, SyntaxError)


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted estimator of ``structsim.learn`` to one file, which ``load`` reads.

    It holds the items that predicting needs, and so shows them to whoever has the file.
    """
    arrays: dict[str, Array] = {}
    if _own_class(type(model).__name__) is not type(model):
        raise TypeError(
            f"cannot save a {type(model).__name__}: give an estimator of structsim.learn, such as "
            "a search's best_estimator_, or OnEmbedding in place of a pipeline"
        )
    if not hasattr(model, (model.stored or ("n_items_",))[-1]):
        raise ValueError(f"this {type(model).__name__} is not fitted: call fit before saving it")
    if isinstance(getattr(model, "measure", None), str) or hasattr(
        getattr(model, "items_", 0), "matrix"
    ):
        raise ValueError("a model of a precomputed matrix has no items to save: give it a measure")
    names = ("items_", "n_items_", "chosen_", *(model.stored or ("target_",)))
    content = {
        "format": _FORMAT,
        "version": FORMAT_VERSION,
        "written_by": version("structsim"),
        **_encode_estimator(model, arrays),
        "fitted": encode_fields({n: getattr(model, n) for n in names if hasattr(model, n)}, arrays),
    }
    with silenced():  # a file that could not be read back must not be written
        if model.stored:
            _model(content, arrays)
        else:
            decode_fields(content["fitted"], arrays)
    with (
        whole_file(Path(os.path.expanduser(path))) as partial,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        archive.writestr("model.json", json.dumps(content))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)


def load(path: str | os.PathLike[str]) -> Any:
    """The fitted estimator in a model file. Loading runs no code from the file."""
    path = existing(path)
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                size = sum(member.file_size for member in archive.infolist())
                require_memory(4 * size, f"loading {path.name}", "use a larger machine")
                content = json.loads(archive.read("model.json"))
                is_known = content["format"] == _FORMAT and content["version"] <= FORMAT_VERSION
                if is_known:
                    with silenced():
                        return _model(content, _arrays(archive))
                writer = content["written_by"]
        except TooLargeError:
            raise
        except (*_DAMAGE, *_BAD_ARCHIVE) as error:
            raise ValueError(
                f"{path.name} is damaged, or is not a structsim model ({type(error).__name__}: "
                f"{error}): copy it again, or fit it again"
            ) from None
    raise ValueError(
        f"{path.name} has the model format {content['version']}, from structsim {writer}, and this "
        f"release reads up to {FORMAT_VERSION}: upgrade structsim"
    )


def _arrays(archive: zipfile.ZipFile) -> dict[str, Array]:
    return {
        name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
        for name in archive.namelist()
        if name.endswith(".npy")
    }


def _own_class(name: str) -> Any:
    found = getattr(learn, name) if name in dir(learn) else None
    return found if hasattr(found, "stored") else None


def _encode_estimator(model: Any, arrays: dict[str, Array]) -> dict[str, Any]:
    from structsim.learn.models import LIBRARY, from_library

    name, params = type(model).__name__, model.get_params(deep=False)
    if not (
        _own_class(name) is type(model)
        or (name in LIBRARY and type(from_library(name)) is type(model))
    ):
        raise TypeError(f"cannot save a {name} on an embedding: choose from {', '.join(LIBRARY)}")
    params.pop("threads", None)
    if "measure" in params:
        params["measure"] = model.measure_
    if isinstance(params.get("random_state"), np.random.RandomState) or hasattr(model, "seed_"):
        params["random_state"] = getattr(model, "seed_", None)
    inner = (
        {"inner": _encode_estimator(params.pop("estimator"), arrays)}
        if "estimator" in params
        else {}
    )
    return {"estimator": name, "params": encode_fields(params, arrays), **inner}


def _decode_estimator(content: dict[str, Any], arrays: Mapping[str, Array]) -> Any:
    from structsim.learn.models import LIBRARY, from_library

    name, params = content["estimator"], decode_fields(content["params"], arrays)
    if "inner" in content:
        params["estimator"] = _decode_estimator(content["inner"], arrays)
    if name not in LIBRARY:
        return _own_class(name)(**params)
    # A later scikit-learn may have dropped a parameter.
    estimator = from_library(name)
    return estimator.set_params(**{k: v for k, v in params.items() if k in estimator.get_params()})


def _model(content: dict[str, Any], arrays: Mapping[str, Array]) -> Any:
    model, fitted = _decode_estimator(content, arrays), content["fitted"]
    if model.stored is None:
        model.fit(decode(fitted["items_"], arrays), decode(fitted.get("target_"), arrays))
    else:
        names = [*model.stored, *("items_", "n_items_") * hasattr(model, "measure")]
        vars(model).update({name: decode(fitted[name], arrays) for name in names})
        if hasattr(model, "measure"):
            model.measure_ = model.measure
            model.predict(model.items_[:1])  # parts that do not fit together fail here
    if "chosen_" in fitted:
        model.chosen_ = decode(fitted["chosen_"], arrays)
    return model

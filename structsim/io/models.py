"""What a model file holds: an estimator's parameters, and what it has learnt."""

import copy
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np

from structsim import learn
from structsim.data.objects import Precomputed
from structsim.data.ragged import Array
from structsim.io.archives import Format
from structsim.io.codec import decode_fields, encode_fields
from structsim.io.stored_fits import check_fit, overflow_in
from structsim.messages import kind_of, notify, quoted, silenced


def encoded(model: Any) -> tuple[dict[str, Any], dict[str, Array]]:
    arrays: dict[str, Array] = {}
    if _own_class(type(model).__name__) is not type(model):
        raise TypeError(
            f"cannot save {kind_of(model)}: give an estimator of structsim.learn, such as "
            "a search's best_estimator_, or OnEmbedding in place of a pipeline"
        )
    if not hasattr(model, (model.stored or ("n_items_",))[-1]):
        raise ValueError(f"this {type(model).__name__} is not fitted: call fit before saving it")
    takes_matrix = isinstance(getattr(model, "measure", None), str)
    if takes_matrix or isinstance(getattr(model, "items_", None), Precomputed):
        raise ValueError("a model of a precomputed matrix has no items to save: give it a measure")
    names = ("items_", "n_items_", "chosen_", *(model.stored or ("target_",)))
    content = {
        **_encode_estimator(model, arrays),
        "fitted": encode_fields({n: getattr(model, n) for n in names if hasattr(model, n)}, arrays),
    }
    with silenced():  # a file that could not be read back must not be written
        if model.stored:
            _model(content, arrays)
        else:
            decode_fields(content["fitted"], arrays)
    return content, arrays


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
    inner = {}
    if "estimator" in params:
        inner["inner"] = _encode_estimator(params.pop("estimator"), arrays)
    return {"estimator": name, "params": encode_fields(params, arrays), **inner}


def _decode_estimator(content: dict[str, Any], arrays: Mapping[str, Array]) -> Any:
    from structsim.learn.models import LIBRARY, from_library

    name, params = content["estimator"], decode_fields(content["params"], arrays)
    if "inner" in content:
        params["estimator"] = _decode_estimator(content["inner"], arrays)
    if name not in LIBRARY:
        if (own := _own_class(name)) is None:
            raise ValueError(f"there is no estimator {quoted(name)}")
        return own(**params)
    # A later scikit-learn may have dropped a parameter.
    estimator = from_library(name)
    return estimator.set_params(**{k: v for k, v in params.items() if k in estimator.get_params()})


def _model(content: dict[str, Any], arrays: Mapping[str, Array]) -> Any:
    with silenced(), np.errstate(all="ignore"):
        model = _decode_estimator(content, arrays)
        fitted = decode_fields(content["fitted"], arrays)
        flaw = (_refit if model.stored is None else _restore)(model, fitted)
    if flaw:
        notify(
            f"the saved {type(model).__name__} may give meaningless answers or none, because "
            f"{flaw}: fit it again, with a normalised kernel and targets nearer to 1"
        )
    if "chosen_" in fitted:
        model.chosen_ = fitted["chosen_"]
    return model


def _refit(model: Any, fitted: dict[str, Any]) -> str | None:
    """Says what overflowed, if anything did. Version 0.1.0 went on with NaN, and saved that."""
    from structsim.learn.kernel_maps import BeyondRangeError

    try:
        model.fit(fitted["items_"], fitted.get("target_"))
    except BeyondRangeError as error:
        model.fit_estimator(error.vectors)
        return "its kernel is beyond the range of float32"
    except np.linalg.LinAlgError:
        return "its kernel cannot be factored"
    return None


def _restore(model: Any, fitted: dict[str, Any]) -> str | None:
    names = ("items_", "n_items_", *model.stored) if hasattr(model, "measure") else model.stored
    vars(model).update({name: fitted[name] for name in names})
    check_fit(model)
    if hasattr(model, "measure"):
        model.measure_ = copy.deepcopy(model.measure)  # which set_params must leave alone
        model.predict(model.items_[:1])  # a measure that cannot take the items fails here
    return overflow_in(model)


FORMAT = Format("model", 1, zipfile.ZIP_DEFLATED, _model)

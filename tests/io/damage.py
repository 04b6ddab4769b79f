"""Valid files of each format, and seeded ways to damage them."""

import copy
import gzip
import io
import json
import re
import zipfile

import numpy as np

_GRAPH = {
    "directed": False,
    "multigraph": False,
    "graph": {"y": 1},
    "nodes": [{"id": n, "label": "CNO"[n], "attributes": [n, 0.5]} for n in range(3)],
    "links": [{"source": 0, "target": n, "weight": 0.5, "label": n} for n in (1, 2)],
}
_GRAPHML = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="a" for="node" attr.name="label" attr.type="string"/>
<key id="b" for="edge" attr.name="weight" attr.type="double"/>
<graph edgedefault="undirected">
<node id="1"><data key="a">C</data></node>
<node id="2"><data key="a">N</data></node>
<edge source="1" target="2"><data key="b">0.5</data></edge>
</graph>
</graphml>
"""
_GML = 'graph [\nnode [ id 1 label "a" ]\nnode [ id 2 ]\nedge [ source 1 target 2 weight 0.5 ]\n]\n'
_ARFF = "@relation r\n{}@attribute kind {{up,down}}\n@data\n{}"
_STEPS = "@attribute att1 numeric\n@attribute att2 numeric\n@attribute att3 numeric\n"
_ATOM = "    0.0000    0.0000    0.0000 {}   0  0\n"
_SDF = (
    f"a\n\n\n  2  1  0  0  0  0  0  0  0  0999 V2000\n{_ATOM.format('C')}{_ATOM.format('O')}"
    "  1  2  1  0\nM  END\n>  <y>\n1.5\n\n$$$$\n"
)
_MTX = "%%MatrixMarket matrix coordinate real symmetric\n% task regression\n"
_TABLE = "id,smiles,y\na,CCO,1.5\nb,c1ccccc1,2\nc,CN,\n"
_LONG = "id,time,u,v,label\nb,10,3,1,up\na,1,5,2,down\nb,9,2,3,up\na,2,6,4,down\n"
_FASTA = "; note\n>a|1 host=cat\nACGT\nacgu\n>b|0 host=dog\nNNAC\n"
TU = {
    "X_A.txt": "1, 2\n2, 1\n3, 4\n4, 3\n",
    "X_graph_indicator.txt": "1\n1\n2\n2\n2\n",
    "X_graph_labels.txt": "1\n-1\n",
    "X_graph_attributes.txt": "0.5, 1\n1.5, 2\n",
    "X_node_labels.txt": "7\n8\n9\n7\n8\n",
    "X_edge_labels.txt": "0\n0\n1\n1\n",
    "X_node_attributes.txt": "0.5, 1\n" * 5,
    "X_edge_attributes.txt": "2\n2\n3\n3\n",
}
# Each file's content, and the options that it is read with.
TEXTS = {
    "table.csv": (_TABLE, {"target": "y"}),
    "records.csv": (_TABLE, {"kind": "records"}),
    "table": (_TABLE.replace(",", "\t"), {}),
    "peptides.csv": ("name;peptide;y\n1;MKVLFEEPQ;0,5\n2;MKPLFEIQQ;1\n", {"target": "y"}),
    "numbered.csv": ("1,MKVLFEEPQ,0\n2,MKPLFEIQQ,1\n", {"column": "2", "target": "3"}),
    "a.smi": ("smiles name y\nCCO ethyl alcohol 1\nCN b 2\n", {"target": "y"}),
    "a.sdf": (_SDF * 2, {"target": "y"}),
    "a.fa": (_FASTA, {"target": "host"}),
    "genome.fa": (_FASTA, {"kind": "genomes"}),
    "reads": (_FASTA, {"target": "2"}),
    "a.fq": ("@a one\nACGT\n+\n@III\n@b\nGG\nCC\n+b\n+I\nII\n", {}),
    "lines.txt": ("ACGTAC\nggtaca\n", {}),
    "sets.txt": ("milk tea\ntea 7 12\n", {"kind": "sets"}),
    "grid.csv": ("0,1,2\n1,0,0\n", {"kind": "sets"}),
    "a.fps": ("#FPS1\n#num_bits=12\n0108\ta\n0600\tb\n", {}),
    "a.ts": (
        "@dimensions 2\n@equalLength true\n@seriesLength 2\n@classLabel true 1 2\n@data\n"
        "1,2:3,4:1\n5,?:8,9:2\n",
        {},
    ),
    "flat.arff": (_ARFF.format(_STEPS, "1,2,3,up\n4,5,?,down\n"), {}),
    "nested.arff": (
        _ARFF.format(f"@attribute s relational\n{_STEPS}@end s\n", "'1,2,3\\n4,5,6',up\n" * 2),
        {},
    ),
    "ucr.tsv": ("1\t0.5\t2\t3\n2\t1\tNaN\t4\n1\t7\t8\tNaN\n", {}),
    "ucr.txt": ("  1.0e+00  0.5  2\n  2.0e+00  3  4\n", {}),
    "vectors.csv": ("Results\n,a,b,class\n7,1.5,2,y\n9,3,4,n\n", {}),
    "long.csv": (_LONG, {}),
    "dates.csv": ("id,date,u\na,2024-02-01,1\na,2024-01-31 12:00,3\n", {}),
    "a.edges": ("# a path\n1 2 0.5\n2 3 2\n3 2 2\n", {}),
    "data.edges": ("a b {'weight': 0.5, 'label': 1}\nb c {'weight': 2, 'label': 2}\n", {}),
    "edges.csv": ("source,target,weight\na,b,0.5\nb,c,2\n", {}),
    "a.json": (json.dumps([_GRAPH] * 2, indent=0), {"target": "y"}),
    "a.jsonl": (f"{json.dumps(_GRAPH)}\n" * 2, {}),
    "a.graphml": (_GRAPHML, {}),
    "a.gml": (_GML, {}),
    "a.g6": (">>graph6<<Bw\nCF\n", {}),
    "matrix.csv": ("id,a,b\na,1,0.5\nb,0.5,1\n", {}),
    "bare.csv": ("1,0.5\n0.5,1\n", {"kind": "matrix"}),
    "a.libsvm": ("1 0:1 1:1 2:0.5\n-1 0:2 1:0.5 2:1\n", {}),
    "a.phy": ("    2\na          0 0.5\nb          0.5 0\n", {}),
    "a.mtx": (_MTX + '% item ["a", 1]\n% item ["b", 2]\n2 2 3\n1 1 1\n2 1 0.5\n2 2 1\n', {}),
    "array.mtx": ("%%MatrixMarket matrix array real general\n2 2\n1\n0.5\n0.5\n1\n", {}),
}
_WORDS = [
    *("", "0", "-1", "1.5", "1,5", "40000", "2147483648", "9" * 19, "9" * 400, "9" * 5000),
    *("nan", "NaN", "inf", "1e308", "1e999", "?", "null", "true", "[]", "{}", "[[1]]", "x", "²"),
    *('"', "'", "#", ">", "@", "+", ":", ",", ";", "\t", " ", "\n", "\r", "\x0c", "(", "[" * 2000),
]
_VALUES = [
    *(None, True, 0, -1, 1, 1.5, 10**6, 2**31, 10**30, np.nan, np.inf, "", "x", [], [0], [[1]], {}),
    *({"array": "array0"}, {"array": "array1"}, {"tuple": [1]}, {"dict": []}, {"objects": [None]}),
]


def damaged(content, rng):
    """The bytes, after one to three edits."""
    for _ in range(rng.choice([1, 1, 2, 3])):
        content = rng.choice([_cut, _flipped, _other_lines, _other_word, _other_word])(content, rng)
    return content


def _cut(content, rng):
    return content[: rng.randint(0, len(content))]


def _flipped(content, rng):
    at = rng.randint(0, len(content))
    return content[:at] + bytes([rng.randrange(256)]) + content[at + 1 :]


def _other_lines(content, rng):
    """One is dropped, moved or repeated."""
    lines = content.split(b"\n")
    line = lines.pop(rng.randrange(len(lines)))
    for _ in range(rng.randrange(3)):
        lines.insert(rng.randint(0, len(lines)), line)
    return b"\n".join(lines)


def _other_word(content, rng):
    parts = re.split(rb'("\w*"|[\w.]+)', content)
    parts[rng.randrange(len(parts))] = rng.choice(_WORDS).encode()
    return b"".join(parts)


def other_value(value, rng):
    """JSON in which one value, at any depth, is dropped, repeated or replaced."""
    owner = value = copy.deepcopy(value)
    while True:
        key = rng.choice(list(owner) if isinstance(owner, dict) else range(len(owner)))
        if not (isinstance(owner[key], dict | list) and owner[key]) or rng.random() < 0.15:
            break
        owner = owner[key]
    if rng.random() < 0.1:
        del owner[key]
    elif isinstance(owner, list) and rng.random() < 0.2:
        owner.append(owner[key])
    else:
        owner[key] = rng.choice(_VALUES)
    return value


def other_array(array, rng):
    """Another shape or type, or one other number."""
    if array.size and array.dtype.kind in "biuf" and rng.random() < 0.5:
        kinds = {"f": [np.nan, np.inf, 1e308, -1, 0], "b": [0, 1]}
        values = kinds.get(array.dtype.kind, [-1, 0, 1, 3, 100, 10**8, 2**31, 2**63 - 1])
        array = array.copy()
        with np.errstate(all="ignore"):
            array.flat[rng.randrange(array.size)] = np.array(rng.choice(values)).astype(array.dtype)
        return array
    flat = np.atleast_1d(array)
    shapes = [
        flat[:0],
        flat[:1],
        flat[:-1],
        flat[..., :-1],
        flat[::-1],
        flat[None],
        flat[..., None],
    ]
    shapes += [flat.T, np.repeat(flat, 2, 0), np.zeros((), array.dtype), np.empty((10**10, 0))]
    if array.dtype.kind in "biuf" and rng.random() < 0.4:
        types = [bool, "i1", "u8", "f2", "f4", "f8", "g", ">i8", ">f8", complex, str, "M8[s]"]
        with np.errstate(all="ignore"):
            return np.nan_to_num(array).astype(rng.choice(types))
    return rng.choice(shapes)


def npy(array):
    np.save(content := io.BytesIO(), array)
    return content.getvalue()


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def members_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def damaged_inside(content, rng):
    """A sound zip archive, in which one member is missing or changed."""
    members = members_of(content)
    name = rng.choice([*members, *[name for name in members if name.endswith(".json")] * 2])
    old = members.pop(name)
    if rng.random() < 0.05:
        return zipped(members)
    if name.endswith(".json") and rng.random() < 0.9:
        new = json.dumps(other_value(json.loads(old), rng))
    elif name.endswith(".npy") and rng.random() < 0.9:
        new = npy(other_array(np.load(io.BytesIO(old)), rng))
    else:
        new = damaged(old, rng)
    return zipped(members | {name: new})


def binary_files():
    from scipy.io import savemat

    arrays = {"matrix": np.eye(2), "ids": np.array(["a", "b"]), "target": np.array([1.5, 2])}
    arrays |= {"column_ids": arrays["ids"], "task": np.array("regression")}
    savemat(mat := io.BytesIO(), arrays | {"ids": arrays["ids"].astype(object)})
    return {
        "a.npy": npy(np.arange(6.0).reshape(2, 3)),
        "a.npy.gz": gzip.compress(npy(np.eye(2, 9, dtype=bool)), mtime=0),
        "a.npz": zipped({f"{name}.npy": npy(array) for name, array in arrays.items()}),
        "a.mat": mat.getvalue(),
        "X.zip": zipped(TU),
    }

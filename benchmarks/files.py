"""Reading and writing files, from a warm disk cache."""

import csv
import os
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import structsim as ss
from benchmarks.harness import THREADS, Peer, Work, real_data

_READ_LENGTH = 1000


def _rdkit_loop(path):
    from rdkit import Chem, rdBase

    with path.open(newline="") as file, rdBase.BlockLogs():
        molecules = [Chem.MolFromSmiles(row["smiles"]) for row in csv.DictReader(file)]
    return sum(molecule is not None for molecule in molecules)


def _biopython(path):
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    with path.open() as file:
        return list(SimpleFastaParser(file))


def _write_fasta(path, megabytes):
    """One megabyte of random reads, wrapped at 80 letters, over and over under new ids."""
    letters = np.random.default_rng(0).choice([*"ACGT"], (10**6 // _READ_LENGTH, _READ_LENGTH))
    reads = ["".join(row) for row in letters]
    bodies = ["\n".join(read[n : n + 80] for n in range(0, len(read), 80)) for read in reads]
    with path.open("w") as file:
        file.writelines(f">read{n}\n{body}\n" for n, body in enumerate(bodies * megabytes))


def _same_reads(ours, theirs):
    return len(ours) == len(theirs) and (ours.ids[-1], ours[-1]) == theirs[-1]


def _same_series(ours, theirs):
    return np.array_equal(ours.as_matrix(), theirs[:, 1:])


def works():
    yield Work("read NCI1, a TU folder", partial(real_data, "graphs/NCI1"))
    crop = Path(os.environ["STRUCTSIM_DATA"], "series/Crop/Crop_TRAIN.tsv")
    yield Work(
        "read Crop's 7,200 series, a UCR table",
        partial(ss.read, crop),
        [Peer("numpy.loadtxt", partial(np.loadtxt, crop), None, _same_series, warm_up=False)],
    )
    hiv = Path(os.environ["STRUCTSIM_DATA"], "molecules/HIV.csv")
    loop = partial(_rdkit_loop, hiv)
    yield Work(
        "read HIV.csv",
        partial(ss.read, hiv, "HIV_active", threads=THREADS),
        [Peer("MolFromSmiles, one core", loop, 1, lambda ours, n: len(ours) == n, warm_up=False)],
    )
    with tempfile.TemporaryDirectory() as folder:
        fasta = Path(folder, "reads.fasta")
        for megabytes in (50, 500):
            _write_fasta(fasta, megabytes)
            peer = Peer("Biopython", partial(_biopython, fasta), None, _same_reads, warm_up=False)
            yield Work(f"read {megabytes} MB of FASTA", partial(ss.read, fasta), [peer])
        fasta.unlink()
        graphs = real_data("graphs/NCI1")[:4000]
        gram = ss.gram(ss.WeisfeilerLehman().normalized(), graphs, threads=THREADS)
        yield Work(
            "write 4,000 × 4,000 for LIBSVM",
            partial(ss.write, Path(folder, "K.libsvm"), gram, graphs),
        )

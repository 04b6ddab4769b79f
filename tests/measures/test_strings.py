"""String measures on longer input than the contract test draws, and the alphabets' rules."""

import csv
from unittest import mock

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import structsim as ss
from structsim import learn
from structsim.measures.defaults import as_kernel, default_measure
from structsim.measures.feature import partitioned
from tests.conftest import ignore_notes
from tests.measures import naive_strings as naive


def random_dna(sizes, letters="ACGT", seed=0):
    random = np.random.default_rng(seed)
    return ss.Strings(["".join(random.choice(list(letters), size)) for size in sizes], "dna")


@ignore_notes
@pytest.mark.parametrize("measure", [ss.GappedKmer(), ss.GappedKmer(20, 4, None, False)])
def test_gapped_kmers_are_right_on_long_and_repetitive_sequences(measure):
    items = ss.Strings([*random_dna([700, 11, 3, 300], "AAACGT" * 20 + "N"), "AT" * 150], "dna")
    expected = [[naive.gapped_kmer(measure, x, y, "dna") for y in items[1:]] for x in items[:2]]
    assert_array_equal(ss.gram(measure, items[:2], items[1:]), expected)
    assert_array_equal(ss.gram(measure, items)[:2, 1:], expected)


def test_an_item_that_straddles_blocks_of_lanes_is_summed_whole():
    items = random_dna([*range(20, 420), 90_000, 30])
    exact, words = ss.GappedKmer(6, 6, 0, False), ss.Spectrum(6)
    assert_array_equal(ss.gram(exact, items[:20], items), ss.gram(words, items[:20], items))
    assert_allclose(ss.gram(exact.normalized(), items), ss.gram(words.normalized(), items), 1e-14)


def test_a_cut_off_can_make_gapped_kmers_indefinite_and_the_measure_says_so():
    words = ["aa", "ab", "ba", "bb"]
    cut = ss.GappedKmer(3, 1, 1, both_strands=False)
    assert np.linalg.eigvalsh(ss.gram(cut, [a + b for a in words for b in "ab"]))[0] < -1
    assert not cut.is_psd
    assert not ss.GappedKmer().is_psd
    assert ss.GappedKmer(mismatches=4).is_psd


@ignore_notes
@pytest.mark.parametrize("length", [3, 8])
def test_an_svm_scores_many_sequences_as_it_scores_few(length):
    train, new = random_dna(range(40, 100)), random_dna([0, *[2000] * 100], "ACGT" * 9 + "N-", 1)
    kernel = ss.GappedKmer(length, 2, 1).normalized()
    model = learn.SVC(kernel).fit(train, np.arange(60) % 2)
    expected = ss.gram(kernel, new, train[model.support_]) @ model.dual_coef_[0] + model.intercept_
    with mock.patch("structsim.learn.estimator.fill_matrix", side_effect=AssertionError):
        assert_allclose(model.decision_function(new), expected, atol=1e-12)


@pytest.mark.parametrize("measure", [ss.Mismatch(5, 1), ss.Subsequence(4, 0.8, min_length=2)])
def test_listing_features_and_matching_pairs_agree(measure):
    items, matrices = random_dna(range(5, 300, 7)), []
    for lists in (True, False):
        with mock.patch.object(type(measure), "_listing_is_faster", return_value=lists):
            matrices.append(ss.gram(measure, items))
    assert_allclose(*matrices, rtol=1e-12)


@pytest.mark.parametrize(
    ("work", "message"),
    [
        (lambda items: ss.gram(ss.Mismatch(30, 9), items), r"[\d,]{15} neighbours"),
        (lambda items: ss.features(ss.Mismatch(20, 5), items), "neighbours"),
        (lambda items: ss.features(ss.Subsequence(20), items), r"10\^12 features"),
        (lambda items: ss.gram(ss.Mismatch(), list(map(str, items))), "alphabet="),
        (lambda items: ss.gram(ss.GappedKmer(), list(map(str, items))), "alphabet="),
        (lambda items: ss.distances(ss.Hamming(), items), "item '1' has length 50"),
        (lambda items: learn.SVC(ss.Containment()).fit(items, [0, 1]), "order of its two items"),
    ],
)
def test_impossible_work_is_refused_with_its_cause(work, message):
    with pytest.raises(ValueError, match=message):
        work(random_dna([40, 50]))


def test_all_substrings_of_a_long_repeat_are_counted():
    size = 200_000
    assert ss.AllSubstrings()("a" * size, "a" * size) == size * (size + 1) * (2 * size + 1) // 6


@pytest.mark.parametrize("k", [31, 32, 100])
def test_long_canonical_kmers_are_told_apart(k):
    [text] = random_dna([300])
    items = ss.Strings([text, naive.opposite(text), text[:150] + "|" + text[150:]], "dna")
    counts = ss.gram(ss.Spectrum(k, canonical=True), items)[0]
    assert list(counts) == [301 - k, 301 - k, 302 - 2 * k]


@ignore_notes
@pytest.mark.parametrize(
    "measure", [ss.KmerJaccard(9), ss.Containment(9), ss.Spectrum(10, min_k=8)]
)
@pytest.mark.parametrize("rounds", [False, True])
def test_huge_items_get_the_same_values_a_share_at_a_time(measure, rounds):
    items = random_dna([150_000, 0, 20_000, 300_000], "ACGT" * 50 + "N-")
    expected = ss.gram(measure, items)
    with (
        mock.patch.object(partitioned, "suits", return_value=True),
        mock.patch.object(partitioned, "_round_bytes", return_value=2**21 if rounds else 2**40),
    ):
        assert_array_equal(ss.gram(measure, items), expected)
        assert_array_equal(ss.gram(measure, items[:1], items[1:]), expected[:1, 1:])


def test_what_is_skipped_is_summed_up():
    proteins = ss.Strings(["MK-VLX*AAA*--", "MKV"], "protein")
    summary = "dropped 3 alignment gaps; skipped 4 3-mers of 8, for 1 ambiguous letter and 1 inner"
    with pytest.warns(ss.StructsimWarning, match=summary):
        assert ss.gram(ss.Spectrum(3), proteins)[0, 1] == 1


def test_masked_letters_count_unless_they_are_skipped(write):
    path = write("reads.fa", ">a\nACGTacgt\n")
    assert ss.gram(ss.Spectrum(4), ss.read(path)) == 7
    masked = ss.read(path, skip_masked=True)
    with pytest.warns(ss.StructsimWarning, match="4 ambiguous or masked letters"):
        assert ss.gram(ss.Spectrum(4), ["acgtACGT"], masked) == 1
    with pytest.warns(ss.StructsimWarning):
        assert ss.gram(ss.Spectrum(4), ss.read(path), masked) == 1


def test_a_file_of_contigs_is_one_genome_with_no_kmer_across_them(write):
    write("genomes/first.fa", ">one\nAAAC\n>two\nCCCG\n")
    folder = write("genomes/second.v2.fna", ">whole\nAAACCCCG\n").parent
    genomes = ss.read(folder, kind="genomes")
    assert list(genomes.ids) == ["first", "second.v2"]
    assert_allclose(ss.gram(ss.Containment(4), genomes), [[1, 1], [2 / 5, 1]])


@pytest.mark.parametrize(
    ("size", "expected"), [(8, ss.Spectrum), (100, ss.GappedKmer), (9000, ss.KmerJaccard)]
)
def test_the_default_measure_suits_the_lengths(size, expected):
    assert type(default_measure(random_dna([size] * 3))) is expected


def test_evaluation_shows_what_length_alone_scores():
    items = random_dna([30] * 20 + [40] * 20)
    result = learn.evaluate(ss.Spectrum(2).normalized(), items, items.sizes > 35)
    assert result.length_baseline["roc_auc"].mean == result.length_baseline["accuracy"].mean == 1


@ignore_notes
@pytest.mark.parametrize(("name", "least"), [("CTCF", 0.97), ("EP300", 0.988), ("1.1", 0.75)])
def test_the_default_measure_reaches_its_figure(real_data, name, least):
    train, test = (
        ss.read(real_data / f"sequences/fastsk/{name}.{p}.fasta") for p in ("train", "test")
    )
    result = learn.evaluate(as_kernel(default_measure(train)), train, test=test)
    assert result.scores["roc_auc"].mean >= least
    assert result.length_baseline["roc_auc"].mean == pytest.approx(
        0.71 if name == "1.1" else 0.5, 0.01
    )


@ignore_notes
def test_the_positional_kernel_finds_splice_junctions(real_data):
    with open(real_data / "sequences/uci/splice.data") as file:
        classes, _, sequences = zip(*csv.reader(file, skipinitialspace=True), strict=True)
    kernel, items = ss.WeightedDegree().normalized(), ss.Strings(sequences, "dna")
    assert learn.evaluate(kernel, items, classes, C=[1]).scores["accuracy"].mean >= 0.96


@ignore_notes
def test_the_mitochondria_share_their_known_part(real_data):
    human, orang = (ss.read(real_data / f"sequences/genomes/MT-{n}.fa") for n in ("human", "orang"))
    assert ss.gram(ss.KmerJaccard(), human, orang).item() == pytest.approx(0.0361, abs=5e-5)


@pytest.mark.parametrize("letters", ["ab", "abcdefgh", [chr(0x4E00 + n) for n in range(300)]])
def test_edit_distances_are_right_across_words_and_lanes(letters):
    def plain(first, second):
        row, steps = np.arange(len(second) + 1), np.arange(len(second) + 1)
        for letter in first:
            changes = row[:-1] + np.array([letter != other for other in second], int)
            row = np.append(row[0] + 1, np.minimum(row[1:] + 1, changes))
            row = np.minimum.accumulate(row - steps) + steps
        return row[-1]

    random = np.random.default_rng(0)
    sizes = [0, 1, 63, 64, 65, 127, 128, 129, 700, *random.integers(0, 200, 30)]
    texts = ["".join(random.choice(list(letters), size)) for size in sizes]
    texts += [texts[8][:300] + texts[8][370:], texts[6]]
    expected = np.array([[plain(first, second) for second in texts] for first in texts[:9]])
    assert_array_equal(ss.distances(ss.Levenshtein(), texts)[:9], expected)
    assert_array_equal(ss.distances(ss.Levenshtein(), texts, texts[:9]), expected.T)
    assert_array_equal(ss.distances(ss.Levenshtein(), texts[:9], texts[7:9]), expected[:, 7:9])


def test_hamming_counts_beyond_a_byte_and_across_widths_of_characters():
    rows, columns = ["a" * 1000, "ab" * 500], ["b" * 1000, "š" * 999 + "b"]
    assert_array_equal(ss.distances(ss.Hamming(), rows, columns), [[1000, 1000], [500, 999]])

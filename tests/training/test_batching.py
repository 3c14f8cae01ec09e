import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from xccg.training.batching import (
    Ragged,
    coarse_widths,
    fill_batches,
    fitted_widths,
    pack_batches,
    plan_batches,
)

lengths = st.lists(st.integers(1, 300), min_size=1, max_size=40).map(np.array)


@given(lengths, st.integers(1, 600), st.integers(1, 300))
def test_each_sentence_within_the_limit_is_in_one_batch_that_fits_it(lengths, batch_words, limit):
    plans = plan_batches(fitted_widths(lengths, limit), batch_words, rng=np.random.default_rng(0))
    planned = sorted(sentence for plan in plans for sentence in plan.sentences)
    assert planned == np.flatnonzero(lengths <= limit).tolist()
    for plan in plans:
        assert lengths[plan.sentences].max() <= plan.width
        assert len(plan.sentences) <= plan.rows == max(1, batch_words // plan.width)


def test_only_plenty_of_words_earn_a_tight_width():
    assert set(fitted_widths(np.array([3, 7, 20]))) == {24}
    assert set(fitted_widths(np.array([7] * 5000 + [20]))) == {8, 24}


@given(lengths)
def test_mapping_over_batches_restores_the_order(lengths):
    values = np.arange(1, lengths.sum() + 1)
    plans = plan_batches(coarse_widths(lengths), 64, rng=np.random.default_rng(0))
    ragged = Ragged({"x": values}, lengths)
    np.testing.assert_array_equal(ragged.map(lambda plan: -ragged.pad(plan)["x"], plans), -values)


@given(lengths, st.integers(1, 3))
def test_packed_sentences_stay_whole_and_never_touch(lengths, devices):
    numbered = Ragged(np.repeat(np.arange(1, len(lengths) + 1), lengths), lengths)
    plans = pack_batches(lengths, 128, devices)
    np.testing.assert_array_equal(numbered.map(numbered.pad, plans), numbered.values)
    runs = 0
    for batch in map(numbered.pad, plans):
        left, right = np.pad(batch, ((0, 0), (1, 0)))[:, :-1], batch
        assert len(batch) % devices == 0
        assert np.all((left == right) | (left == 0) | (right == 0))
        runs += np.sum((left == 0) & (right > 0))
    assert runs == len(lengths)


@given(st.lists(st.integers(1, 70), max_size=200), st.booleans(), st.sampled_from([1, 4]))
def test_filled_batches_hold_each_sentence_once_in_half_their_cells(lengths, shuffled, scale):
    lengths, rng = np.array(lengths, int), np.random.default_rng(0) if shuffled else None
    plans = fill_batches(lengths, 64, range(len(lengths)), rng, scale)
    assert sorted(i for plan in plans for i in plan.sentences) == list(range(len(lengths)))
    for sentences, rows, width, _ in plans:
        assert len(sentences) <= rows and rows % scale == 0
        assert lengths[sentences].max() <= width
        assert lengths[sentences].sum() <= rows * width // 2

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backnumber.layout.algorithms.eigenpages import eigenpages
from backnumber.layout.algorithms.page_pca import COMPONENTS, sketch, unusualness
from backnumber.layout.stages.outliers import merge_sketches


def exact(rows):
    return np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(5, 30), st.integers(0, 1000))
def test_eigenpages_equal_an_exact_svd(count, seed):
    pages = np.random.default_rng(seed).integers(256, size=(count, 90, 70), dtype=np.uint8)
    left, spread, right = exact(pages.reshape(count, -1) / 255)
    signs = -np.sign(left[0, :3])
    found = eigenpages(pages, 3)
    assert found.coordinates == pytest.approx((left * spread)[:, :3] * signs, abs=1e-7)
    assert np.allclose(found.components, right[:3] * signs[:, None], atol=1e-8)
    assert found.explained_variance == pytest.approx((spread**2 / np.sum(spread**2))[:3])


@pytest.mark.parametrize("count", [1, 4])
def test_identical_pages_have_no_eigenpages(count):
    found = eigenpages(np.full((count, 8, 6), 77, np.uint8), 2)
    assert not found.coordinates.any()
    assert not found.explained_variance.any()


@pytest.fixture(scope="module")
def pages():
    random = np.random.default_rng(1)
    factors = random.normal(size=(900, 12)) * 0.8 ** np.arange(12)
    return factors @ random.normal(size=(12, 300)) + random.normal(0, 0.5, (900, 300)) + 3


@pytest.mark.parametrize(("batches", "tolerance"), [(1, 1e-9), (6, 1e-3)])
def test_page_pca_agrees_with_an_exact_svd(pages, batches, tolerance):
    model = merge_sketches(map(sketch, np.array_split(pages, batches)))
    _, spread, right = exact(pages)
    assert model.variances == pytest.approx(spread[:COMPONENTS] ** 2 / 900, rel=tolerance)
    assert model.residual_variance == pytest.approx(
        np.sum(spread[COMPONENTS:] ** 2) / 900, rel=tolerance
    )
    assert np.abs(np.sum(model.components * right[:COMPONENTS], axis=1)).min() > 1 - tolerance


def test_an_odd_page_scores_highest_even_with_a_component_of_its_own(pages):
    pages = pages[:200].copy()
    pages[17] += np.random.default_rng(2).normal(0, 8, 300)
    scores = unusualness(merge_sketches([sketch(pages)]), pages)
    assert scores.argmax() == 17
    assert np.median(scores) == pytest.approx(1, abs=0.2)

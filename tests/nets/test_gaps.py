"""The magnified gaps between numbers that meet."""

import torch
from pytest import approx

from imitation.nets.gaps import MOST_GAIN, magnifier, meeting_pairs

FLOOR = torch.full((4,), 0.03)


def rows(gap=0.2):
    """A hand, an object near it, a number that has nothing to do with them, and a constant."""
    hand, offset, other = torch.randn(3, 2000, generator=torch.Generator().manual_seed(0))
    return torch.stack([hand, hand + gap * offset, other, torch.zeros(2000)], dim=1)


def test_only_numbers_that_vary_and_are_often_near_each_other_meet():
    assert meeting_pairs(rows(), FLOOR) == [(0, 1)]
    assert meeting_pairs(torch.zeros(10, 4), FLOOR) == []
    assert magnifier(rows(gap=3), torch.ones(4), FLOOR) is None


def test_two_that_meet_only_for_the_last_third_of_the_time_count():
    parted = rows(gap=0.01)
    parted[:1333, 1] += 2
    assert meeting_pairs(parted, FLOOR) == [(0, 1)]


def test_rows_then_lie_as_far_apart_as_with_the_standardised_gap_appended():
    raw, unit = rows(), torch.tensor([1.0, 2, 1, 1])
    gap = raw[:, :1] - raw[:, 1:2]
    appended = torch.cat([raw / unit, gap / gap.std()], dim=1)
    magnified = raw / unit @ magnifier(raw, unit, FLOOR)
    assert torch.allclose(torch.pdist(magnified[:50]), torch.pdist(appended[:50]), atol=1e-4)


def test_copies_of_one_number_are_magnified_within_a_bound():
    gains = torch.linalg.eigvalsh(magnifier(rows(gap=0), torch.ones(4), FLOOR))
    assert gains.tolist() == approx([1, 1, 1, MOST_GAIN], abs=1e-4)

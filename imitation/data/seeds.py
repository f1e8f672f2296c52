"""Generators by a seed and a name. Nothing here needs torch."""

import zlib

import numpy as np


def named_generator(seed: int, name: str) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(name.encode())])


def draw_seed(generator: np.random.Generator) -> int:
    return int(generator.integers(2**31))

"""Layers as scalar loops. For a few rows they take less time than a call of XLA."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from jaxtyping import Bool, Float, Int

from xccg.kernels import Kernel

Loop = functools.partial(Kernel, fastmath={"reassoc", "contract"}, _nrt=False)
"""A kernel that may add in any order. It allocates nothing, and so need not count references."""
Vector = Float[np.ndarray, " _size"]
Matrix = Float[np.ndarray, "_rows _columns"]
_HALF, _ONE, _FLAT = np.array([0.5, 1, 9], np.float32)
_P0, _P1, _P2, _Q1, _Q2, _Q3 = np.array([135135, 17325, 378, 62370, 3150, 28], np.float32)
_LINE = 64


def aligned(*shape: int) -> Float[np.ndarray, "..."]:
    """An empty array that starts a cache line. A load across two lines takes twice as long."""
    room = np.empty(math.prod(shape) + _LINE // 4, np.float32)
    return np.ndarray(shape, np.float32, room, -room.ctypes.data % _LINE)


def laid_out(values: Any) -> Float[np.ndarray, "..."]:
    """An `aligned` copy of `values`."""
    (copy := aligned(*np.shape(values)))[...] = values
    return copy


def add_product(total: Vector, x: Vector, matrix: Matrix, rows: Int[np.ndarray, " room"]) -> None:
    """It skips the rows for which `x` is zero, as most rectifiers are. `rows` is spare room."""
    count = 0
    for i in range(len(x)):
        rows[count] = i
        count += x[i] != 0
    for at in range(0, count - 3, 4):
        i, j, k, m = rows[at], rows[at + 1], rows[at + 2], rows[at + 3]
        a, b, c, d = x[i], x[j], x[k], x[m]
        for n in range(matrix.shape[1]):
            total[n] += a * matrix[i, n] + b * matrix[j, n] + c * matrix[k, n] + d * matrix[m, n]
    for i in rows[count - count % 4 : count]:
        a = x[i]
        for n in range(matrix.shape[1]):
            total[n] += a * matrix[i, n]


@Loop
def _dense(kernel: Matrix, bias: Vector, x: Matrix, total: Matrix) -> None:
    """Four rows of the kernel stay in the nearest cache while the words pass them in pairs."""
    for word in range(len(total)):
        for n in range(len(bias)):
            total[word, n] = bias[n]
    whole = len(kernel) - len(kernel) % 4
    for i in range(0, whole, 4):
        for word in range(0, len(x), 2):
            u, v = x[word, i:], x[min(word + 1, len(x) - 1), i:]
            a, b, c, d, e, f, g, h = u[0], u[1], u[2], u[3], v[0], v[1], v[2], v[3]
            for n in range(len(bias)):
                p, q, r, s = kernel[i, n], kernel[i + 1, n], kernel[i + 2, n], kernel[i + 3, n]
                total[word, n] += a * p + b * q + c * r + d * s
                total[word + 1, n] += e * p + f * q + g * r + h * s
    for i in range(whole, len(kernel)):
        for word in range(len(x)):
            for n in range(len(bias)):
                total[word, n] += x[word, i] * kernel[i, n]


@Loop
def _top(values: Matrix, best: Matrix, places: Int[np.ndarray, "_rows k"]) -> None:
    k = best.shape[1]
    for row in range(len(values)):
        for i in range(values.shape[1]):
            value, place = values[row, i], min(i, k - 1)
            if i < k or value > best[row, place]:
                while place and value > best[row, place - 1]:
                    best[row, place], places[row, place] = (
                        best[row, place - 1],
                        places[row, place - 1],
                    )
                    place -= 1
                best[row, place], places[row, place] = value, i


def _tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction at half the angle, doubled. Unlike a call, it vectorises."""
    x = _HALF * min(max(x, -_FLAT), _FLAT)
    y = x * x
    p, q = x * (_P0 + y * (_P1 + y * (_P2 + y))), _P0 + y * (_Q1 + y * (_Q2 + y * _Q3))
    return (p + p) * q / (p * p + q * q)


def _gate(x: np.float32) -> np.float32:
    return _HALF + _HALF * _tanh(_HALF * x)


@Loop
def _bilstm(
    w: Float[np.ndarray, "2 hidden gates"],
    gates: Float[np.ndarray, "words 2 gates"],
    begins: Bool[np.ndarray, " words+1"],
    states: Float[np.ndarray, "words 2 hidden"],
    cell: Vector,
    room: Int[np.ndarray, " room"],
) -> None:
    size = len(cell)
    for back in range(2):
        for step in range(len(gates)):
            word = len(gates) - 1 - step if back else step
            own, state = gates[word, back], states[word, back]
            if begins[word + back]:
                cell[:] = 0
            else:
                add_product(own, states[word - 1 + 2 * back, back], w[back], room)
            let_in, keep, let_out = own[size:], own[2 * size :], own[3 * size :]
            for i in range(size):
                cell[i] = _gate(keep[i] + _ONE) * cell[i] + _gate(let_in[i]) * _tanh(own[i])
            for i in range(size):
                state[i] = _gate(let_out[i]) * _tanh(cell[i])


def top_k(values: Matrix, k: int) -> tuple[Matrix, Int[np.ndarray, "_rows k"]]:
    shape = len(values), min(k, values.shape[1])
    _top(values, best := np.empty(shape, np.float32), places := np.empty(shape, np.int32))
    return best, places


class ScalarDense:
    """The `Dense` layers with these `names`, side by side. `take` gives a weight by its name."""

    def __init__(self, take: Callable[[str], np.ndarray], *names: str) -> None:
        kernel = np.hstack([take(f"{name}/kernel") for name in names])
        bias = np.hstack([take(f"{name}/bias") for name in names])
        self._run, self._size = functools.partial(_dense, laid_out(kernel), bias), len(bias)

    def __call__(self, x: Float[np.ndarray, "words inputs"]) -> Float[np.ndarray, "words outputs"]:
        self._run(x, total := aligned(len(x) + 1, self._size))  # An odd word needs a spare row.
        return total[:-1]


class ScalarBiLstm:
    def __init__(self, take: Callable[[str], np.ndarray], name: str) -> None:
        both = f"{name}/forward", f"{name}/backward"
        w = laid_out([take(f"{own}/W") for own in both])
        self._project, self._size = ScalarDense(take, *(f"{own}/U" for own in both)), w.shape[1]
        self._run = functools.partial(_bilstm, w)

    def __call__(
        self, x: Float[np.ndarray, "words dim"], begins: Bool[np.ndarray, " words+1"]
    ) -> Float[np.ndarray, "words both"]:
        """`begins` is true at the first word of each sentence, and after the last word."""
        gates, states = self._project(x), np.empty((len(x), 2, self._size), np.float32)
        room = np.empty(self._size, np.float32), np.empty(self._size, np.int32)
        self._run(gates.reshape(len(x), 2, -1), begins, states, *room)
        return states.reshape(len(x), -1)

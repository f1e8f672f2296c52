"""Writes kernels as C++. The text holds shapes and formulas, but no address and no constant."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from imitation.compiling.fusing import Kernel, plan_memory
from imitation.compiling.lowering import FORMULAS
from imitation.compiling.recording import C_TYPES
from imitation.compiling.tape import Block, Map, Product, View

HEADERS = [Path(__file__).with_name(name) for name in ("prelude.h", "products.h")]
LEAST_ROUNDED = 32, 64, 64  # Rows, columns and depth. Smaller products gain nothing by bfloat16.
LANES = 8  # An axis that is shorter fills no vector register.
COMBINATIONS = {  # The starting value, and the formula.
    "sum": ("0", FORMULAS["add"]),
    "amax": ("lowest<{type}>", FORMULAS["maximum"]),
    "amin": ("highest<{type}>", FORMULAS["minimum"]),
}


@dataclass(frozen=True)
class Source:
    """`step(blocks, constants, arena, room)` runs the kernels in order."""

    text: str
    blocks: list[Block]
    constants: list[float]
    arena_size: int
    room_size: int
    """For operands that are rounded to bfloat16. Given no room, nothing is rounded."""


def write_source(kernels: Sequence[Kernel]) -> Source:
    offsets, arena_size = plan_memory(kernels)
    lasting = list({b: None for k in kernels for b in k.views if b.storage is not None})
    places = {block: f"blocks[{index}]" for index, block in enumerate(lasting)}
    places |= {block: f"(arena + {offset})" for block, offset in offsets.items()}

    def pointer(view: View) -> str:
        return f"({C_TYPES[view.dtype]}*){places[view.block]} + {view.offset}"

    functions: dict[str, str] = {}  # Equal layers share one.
    constants: list[float] = []
    calls, room_size = [], 0
    for kernel in kernels:
        if isinstance(product := kernel.operations[0], Product):
            views = (product.out, product.left, product.right)
            batches = [f"{{{pointer(view)}, {_listed(view.strides)}}}" for view in views]
            room_size = max(room_size, room := _room(product))
            calls.append(f"multiply({_listed([*batches, *product.shape, room and 'room'])});")
            continue
        loop = _Loop([each for each in kernel.operations if isinstance(each, Map)], places)
        name = functions.setdefault(loop.function(), f"loop{len(functions)}")
        arguments = [f"constants + {len(constants)}", *map(pointer, loop.pointers)]
        calls.append(f"{name}({_listed(arguments)});")
        constants += loop.constants
    lines = [header.read_text(encoding="utf-8") for header in HEADERS]
    lines += [f"KERNEL void {name}{text}" for text, name in functions.items()]
    lines += ['extern "C" void step(char** blocks, double* constants, char* arena, float* room) {']
    return Source("\n".join([*lines, *calls, "}"]), lasting, constants, arena_size, room_size)


def _room(product: Product) -> int:
    """In bytes, or 0 for one that stays in float32. `paired` reads whole vectors of 16."""
    _, rows, columns, depth = product.shape
    operands = (rows, product.left.strides[1:]), (columns, product.right.strides[:0:-1])
    is_whole = all(down == 1 or (across == 1 and not n % 16) for n, (across, down) in operands)
    is_large = all(n >= least for n, least in zip(product.shape[1:], LEAST_ROUNDED, strict=True))
    return 2 * (rows + columns + 32) * depth * (is_whole and is_large and not depth % 32)


class _Loop:
    def __init__(self, maps: Sequence[Map], in_memory: Container[Block]) -> None:
        self.maps, self.in_memory = maps, in_memory
        views = (view for each in maps for view in (*each.reads, each.out))
        self.pointers = list({view: None for view in views if view.block in in_memory})
        self.sizes, self.strides = _nest(maps[0].shape, self.pointers)
        self.constants: list[float] = []
        self.setup: list[str] = []
        self.row_start: list[str] = []
        self.body: list[str] = []
        self.row_end: list[str] = []
        self.pragma = "#pragma omp simd"
        self.values: dict[View, str] = {}

    def function(self) -> str:
        """Its parameters and its body."""
        for each in self.maps:
            operands = [self._operand(operand, each.dtype) for operand in each.operands]
            formula = each.formula.format(*operands)
            value = self._name(each.out.dtype, f"({formula}) != 0" * _is_flag(each) or formula)
            if each.reduction:
                self._reduce(each, value)
            else:
                self.values[each.out] = value
        for view in {each.out: None for each in self.maps if not each.reduction}:
            if view.block in self.in_memory:
                self.body.append(f"{self._element(view)} = {self.values[view]};")
        *outer, inner = (
            f"for (long i{axis} = 0; i{axis} < {size}; i{axis}++) {{"
            for axis, size in enumerate(self.sizes)
        )
        parameters = [f"{C_TYPES[view.dtype]}* p{n}" for n, view in enumerate(self.pointers)]
        lines = [f"({_listed(['double* constants', *parameters])}) {{", *self.setup, *outer]
        lines += [*self.row_start, self.pragma, inner, *self.body, "}", *self.row_end]
        return "\n".join([*lines, "}" * len(self.sizes)])

    def _operand(self, operand: View | float, dtype: torch.dtype) -> str:
        if not isinstance(operand, View):
            index, kind = len(self.constants), _register_type(dtype)
            self.constants.append(bool(operand) if dtype == torch.bool else operand)
            self.setup.append(f"{kind} c{index} = constants[{index}];")
            return f"c{index}"
        if operand not in self.values:
            self.values[operand] = self._name(operand.dtype, self._element(operand))
        if dtype in (operand.dtype, torch.bool):
            return self.values[operand]
        return f"({_register_type(dtype)}){self.values[operand]}"

    def _name(self, dtype: torch.dtype, formula: str) -> str:
        name = f"v{len(self.body)}"
        self.body.append(f"{_register_type(dtype)} {name} = {formula};")
        return name

    def _reduce(self, each: Map, value: str) -> None:
        start, combine = COMBINATIONS[str(each.reduction)]
        kind, index = C_TYPES[each.out.dtype], self.pointers.index(each.out)
        start, place = start.format(type=kind), self._element(each.out)
        count = each.out.block.size // each.out.dtype.itemsize
        self.setup.append(f"fill<{kind}>(p{index}, {count}, {start});")
        if not self.strides[each.out][-1] and each.reduction != "sum":
            self.pragma = "//"  # OpenMP's own maximum would drop a NaN.
        if self.strides[each.out][-1] or each.reduction != "sum":
            self.body.append(f"{place} = {combine.format(place, value)};")
            return
        total = f"total{index}"
        self.row_start.append(f"{kind} {total} = {start};")
        self.pragma += f" reduction(+:{total})"
        self.body.append(f"{total} = {combine.format(total, value)};")
        self.row_end.append(f"{place} = {combine.format(place, total)};")

    def _element(self, view: View) -> str:
        terms = [f"i{axis} * {stride}" for axis, stride in enumerate(self.strides[view]) if stride]
        return f"p{self.pointers.index(view)}[{' + '.join(terms) or 0}]"


def _nest(shape: Sequence[int], views: Sequence[View]) -> tuple[list[int], dict[View, list[int]]]:
    """The loops' lengths, outermost first, and each view's stride in each."""
    axes = [(size, [view.strides[axis] for view in views]) for axis, size in enumerate(shape)]
    axes.sort(key=lambda axis: (sum(stride > 1 for stride in axis[1]), sum(axis[1])), reverse=True)
    joined: list[tuple[int, list[int]]] = []
    for size, strides in axes or [(1, [0] * len(views))]:
        if joined and joined[-1][1] == [size * stride for stride in strides]:
            size *= joined.pop()[0]
        joined.append((size, strides))
    if joined[-1][0] < LANES:
        joined.sort(key=lambda axis: axis[0])
    by_view = {view: [strides[n] for _, strides in joined] for n, view in enumerate(views)}
    return [size for size, _ in joined], by_view


def _is_flag(each: Map) -> bool:
    return each.out.dtype == torch.bool


def _register_type(dtype: torch.dtype) -> str:
    return "int" if dtype == torch.bool else C_TYPES[dtype]  # As wide as a float, to vectorise.


def _listed(items: Sequence[object]) -> str:
    return ", ".join(map(str, items))

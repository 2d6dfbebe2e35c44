"""Reaching definitions: which writes each read can see."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from graphsum.source.flow.blocks import ENTRY, KILL, READ, WRITE, Blocks
from graphsum.source.flow.scopes import Scope

# A thousand lines of `if c: x += 1` have half a million pairs. So a variable gets about this many edges for each of
# its uses at most, and each read keeps the writes that are nearest in the text.
MAX_EDGES_PER_USE = 64
_FROM_OUTSIDE = 1  # a variable's lowest bit, for the value that it had when the function was called


def reaching_writes(functions: Sequence[Blocks], variable_of: dict[int, int], owners: list[Scope | None]) -> list[int]:
    """Each write and a read that it can reach, laid end to end."""
    writes: dict[int, list[int]] = defaultdict(list)
    num_reads = [0] * len(owners)
    function_of = {}
    own_writes: list[dict[int, list[int]]] = [defaultdict(list) for _ in functions]
    for number, blocks in enumerate(functions):
        for uses in blocks.uses:
            for node, action in uses:
                if action & READ and node in variable_of:
                    num_reads[variable_of[node]] += 1
                if action & WRITE:
                    function_of[node] = number
    for node in sorted(function_of.keys() & variable_of.keys()):
        writes[variable_of[node]].append(node)
        own_writes[function_of[node]][variable_of[node]].append(node)

    edges: list[int] = []
    for number, blocks in enumerate(functions):
        own = own_writes[number]
        for read, bits in _reads_with_writes(blocks, own, variable_of):
            variable = variable_of[read]
            if variable not in writes:
                continue
            everywhere = writes[variable]
            limit = MAX_EDGES_PER_USE * (1 + len(everywhere) // num_reads[variable])
            for write in _chosen(own[variable], bits >> 1, read, limit) if bits > _FROM_OUTSIDE else ():
                edges += write, read
            owner = owners[variable]
            home = owner.function if owner else 0
            if number == home and len(everywhere) == len(own.get(variable, ())):
                continue
            # Any other function may have run just now. The variable's own ran before this call, as did earlier calls.
            is_from_outside = bool(bits & _FROM_OUTSIDE) and number != home
            start = max(0, min(bisect_left(everywhere, read) - limit // 2, len(everywhere) - limit))
            for write in everywhere[start : start + limit]:
                writer = function_of[write]
                if writer not in (number, home) or (is_from_outside and (writer == home or owner)):
                    edges += write, read
    return edges


def _reads_with_writes(
    blocks: Blocks, writes: dict[int, list[int]], variable_of: dict[int, int]
) -> list[tuple[int, int]]:
    """Each read, with a bit for each of the function's writes of its variable that reach it."""
    # The state of all variables is one long number, in which each has a range of bits.
    ranges = {}
    place: dict[int, int] = {}
    width = at_entry = 0
    for variable, nodes in writes.items():
        ranges[variable] = width, (2 << len(nodes)) - 1
        place.update(zip(nodes, range(1, len(nodes) + 1), strict=True))
        at_entry |= _FROM_OUTSIDE << width
        width += len(nodes) + 1

    reads = []  # with what its own block has written before it, and whether earlier writes get through
    effects = {}
    for block, uses in enumerate(blocks.uses):
        changed: dict[int, tuple[int, bool]] = {}
        for node, action in uses:
            variable = variable_of.get(node, -1)
            if variable < 0:
                continue
            bits, is_open = changed.get(variable, (0, True))
            if action & READ:
                reads.append((node, block, bits, is_open))
            if action > READ and variable in ranges:
                bit = 1 << place[node] if action & WRITE else 0
                changed[variable] = (bit, False) if action & KILL else (bits | bit, is_open)
        if changed:
            written = killed = 0
            for variable, (bits, is_open) in changed.items():
                offset, mask = ranges[variable]
                written |= bits << offset
                killed |= 0 if is_open else mask << offset
            effects[block] = written, ~killed

    before = _fixed_point(blocks, effects, at_entry) if ranges else []
    found = []
    for node, block, bits, is_open in reads:
        if variable_of[node] not in ranges:
            bits = _FROM_OUTSIDE
        elif is_open:
            offset, mask = ranges[variable_of[node]]
            bits |= before[block] >> offset & mask
        found.append((node, bits))
    return found


def _fixed_point(blocks: Blocks, effects: dict[int, tuple[int, int]], at_entry: int) -> list[int]:
    """The state at the start of each block. Without `goto`, this takes three rounds or so."""
    predecessors = blocks.predecessors
    before = [-1] * len(predecessors)
    after = [0] * len(predecessors)
    has_changed = True
    while has_changed:
        has_changed = False
        for block in blocks.order:
            state = at_entry if block == ENTRY else 0
            for predecessor in predecessors[block]:
                state = state | after[predecessor] if state else after[predecessor]  # shares a long number
            if state != before[block]:
                has_changed = True
                before[block] = state
                if block in effects:
                    written, kept = effects[block]
                    state = state & kept | written
                after[block] = state
    return before


def _chosen(writes: list[int], bits: int, read: int, limit: int) -> list[int]:
    """Up to `limit` of the writes whose bits are set: the nearest before the read, and then the nearest after it."""
    if not bits & (bits - 1):
        return [writes[bits.bit_length() - 1]]
    digits = f"{bits:b}"[::-1] if len(writes) <= limit else ""
    if digits:
        return [write for write, digit in zip(writes, digits, strict=False) if digit == "1"]
    middle = bisect_left(writes, read)
    earlier = bits & ((1 << middle) - 1)
    later = bits ^ earlier
    chosen: list[int] = []
    while (earlier or later) and len(chosen) < limit:
        if earlier:
            index = earlier.bit_length() - 1
            earlier ^= 1 << index
        else:
            index = (later & -later).bit_length() - 1
            later ^= 1 << index
        chosen.append(writes[index])
    return chosen

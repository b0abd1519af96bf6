"""Makes a small raw photograph, so that darktable runs its whole pipeline."""

import math
import random
import struct

WIDTH, HEIGHT = 192, 128
BYTE, TEXT, SHORT, LONG, FRACTION, SIGNED_FRACTION = 1, 2, 3, 4, 5, 10
PACKING = {BYTE: "B", TEXT: "B", SHORT: "H", LONG: "I", FRACTION: "I", SIGNED_FRACTION: "i"}
HEADER_BYTES = 8


def mosaic() -> bytes:
    """Waves and noise, with a corner that is overexposed."""
    noise = random.Random(1)
    values = [
        int(1500 + 900 * math.sin(x / 9 + y % 2 + x % 2) * math.cos(y / 7) + noise.gauss(0, 40))
        + (4000 if x < 24 and y < 24 else 0)
        for y in range(HEIGHT)
        for x in range(WIDTH)
    ]
    return struct.pack(f"<{len(values)}H", *(min(value, 4095) for value in values))


def hundredths(*values: int) -> list[int]:
    return [part for value in values for part in (value, 100)]


def dng() -> bytes:
    pixels = mosaic()
    tags: dict[int, tuple[int, list[int]]] = {
        254: (LONG, [0]),  # the main image
        256: (LONG, [WIDTH]),
        257: (LONG, [HEIGHT]),
        258: (SHORT, [16]),  # bits in a sample
        259: (SHORT, [1]),  # not compressed
        262: (SHORT, [32803]),  # a colour filter array
        271: (TEXT, list(b"cltwin\0")),
        272: (TEXT, list(b"synthetic\0")),
        273: (LONG, [HEADER_BYTES]),  # where the one strip is
        277: (SHORT, [1]),  # samples in a pixel
        278: (LONG, [HEIGHT]),
        279: (LONG, [len(pixels)]),
        33421: (SHORT, [2, 2]),  # the filter's size
        33422: (BYTE, [0, 1, 1, 2]),  # and its colours
        50706: (BYTE, [1, 4, 0, 0]),  # the version of DNG
        50717: (LONG, [4095]),  # white
        50721: (SIGNED_FRACTION, hundredths(70, -10, -7, -45, 125, 22, -9, 21, 62)),  # from XYZ
        50728: (FRACTION, hundredths(55, 100, 70)),  # neutral
        50778: (SHORT, [21]),  # D65
    }
    table, heap = b"", pixels
    for tag, (kind, values) in tags.items():
        data = struct.pack(f"<{len(values)}{PACKING[kind]}", *values)
        count = len(values) // (2 if kind in (FRACTION, SIGNED_FRACTION) else 1)
        field = data if len(data) <= 4 else struct.pack("<I", HEADER_BYTES + len(heap))
        heap += data + b"\0" * (len(data) % 2) if len(data) > 4 else b""
        table += struct.pack("<HHI4s", tag, kind, count, field)
    header = struct.pack("<2sHI", b"II", 42, HEADER_BYTES + len(heap))
    return header + heap + struct.pack("<H", len(tags)) + table + bytes(4)

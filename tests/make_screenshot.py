#!/usr/bin/env python3
"""Takes assets/workbench.png from the running program: make_screenshot.py [BINARY]

Needs pexpect, pyte, pillow and the DejaVu fonts.
"""

import contextlib
import sys
import tempfile
from pathlib import Path

import pexpect
import pyte
from PIL import Image, ImageDraw, ImageFont

ROOT = Path(__file__).resolve().parent.parent
ARGUMENTS = ["sample-data/orders.csv", "-l", "returned"]
COLUMNS, LINES = 120, 32
CELL_WIDTH, CELL_HEIGHT, FONT_SIZE, MARGIN = 12, 24, 20, 16
INK, PAPER = "#dde1e6", "#15181c"
# pyte spells the terminal's 16 colours by name or by their usual value, depending on the escape sequence.
PALETTE = {
    ("red", "cd0000", "brightred", "ff0000"): "#f2847c",
    ("green", "00cd00"): "#55c791",
    ("brown", "cdcd00"): "#f0b04f",
    ("blue", "0000ee", "brightblue", "5c5cff"): "#6ea8fe",
    ("magenta", "cd00cd"): "#d490d4",
    ("cyan", "00cdcd"): "#4fc1e0",
    ("brightblack", "7f7f7f"): "#7d8793",
}
COLOURS = {spelling: colour for spellings, colour in PALETTE.items() for spelling in spellings}
# Glyphs leave seams between cells, so blocks are drawn as rectangles: left, top, right, bottom, in eighths.
BLOCKS = (
    {chr(0x2580 + n): (0, 8 - n, 8, 8) for n in range(1, 9)}
    | {chr(0x2590 - n): (0, 0, n, 8) for n in range(1, 8)}
    | {"▀": (0, 0, 8, 4), "▐": (4, 0, 8, 8), "▕": (7, 0, 8, 8)}
)


def capture(binary: str, home: str) -> pyte.Screen:
    screen = pyte.Screen(COLUMNS, LINES)
    stream = pyte.ByteStream(screen)
    environment = {"HOME": home, "TERM": "xterm-256color", "LANG": "C.UTF-8"}
    child = pexpect.spawn(binary, ARGUMENTS, cwd=ROOT, env=environment, dimensions=(LINES, COLUMNS))
    with child, contextlib.suppress(pexpect.TIMEOUT):
        while True:
            stream.feed(child.read_nonblocking(1 << 16, timeout=5))
    return screen


def paint(screen: pyte.Screen) -> Image.Image:
    regular, bold, braille = (
        ImageFont.truetype(f"DejaVuSans{face}.ttf", FONT_SIZE) for face in ("Mono", "Mono-Bold", "")
    )
    picture = Image.new("RGB", (COLUMNS * CELL_WIDTH + 2 * MARGIN, LINES * CELL_HEIGHT + 2 * MARGIN), PAPER)
    for line in range(LINES):
        for column in range(COLUMNS):
            cell = screen.buffer[line][column]
            ink, paper = COLOURS.get(cell.fg, INK), COLOURS.get(cell.bg, PAPER)
            if cell.reverse:
                ink, paper = paper, ink
            tile = Image.new("RGB", (CELL_WIDTH, CELL_HEIGHT), paper)
            if cell.data in BLOCKS:
                left, top, right, bottom = BLOCKS[cell.data]
                tile.paste(
                    ink,
                    (
                        left * CELL_WIDTH // 8,
                        top * CELL_HEIGHT // 8,
                        right * CELL_WIDTH // 8,
                        bottom * CELL_HEIGHT // 8,
                    ),
                )
            else:
                font = braille if "\u2800" <= cell.data <= "\u28ff" else bold if cell.bold else regular
                ImageDraw.Draw(tile).text((0, 0), cell.data, ink, font)
            picture.paste(tile, (MARGIN + column * CELL_WIDTH, MARGIN + line * CELL_HEIGHT))
    return picture


def main() -> None:
    binary = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "target/release/sepscope"
    with tempfile.TemporaryDirectory() as home:
        screen = capture(str(binary.resolve()), home)
    paint(screen).save(ROOT / "assets/workbench.png", optimize=True)


if __name__ == "__main__":
    main()

"""Rules for the way from pixels to vectors, each with its backward rule."""

from transformer.analysis.address import by_name
from transformer.analysis.explain.working import (
    Line,
    Local,
    Operand,
    Question,
    Use,
    Working,
    copied,
    written_out,
)
from transformer.trace.entry import CHANNELS

UNUSED = Local([[], []], 1.0, lambda *_: ["1"])


def pixel(ask: Question) -> Working:
    note = (
        "A pixel is not computed by the model. It comes from the image, once that has been "
        "resized. Each pixel is three numbers, for red, green and blue: 0 is none of that colour, "
        "and 255 is as much as a screen can show."
    )
    return Working(note=note)


def _scale_and_std(ask: Question) -> tuple[Operand, Operand]:
    config = ask.config
    return Operand("scale", config.pixel_scale), Operand("std", config.pixel_std[ask.at[0]])


def normalize_pixel(ask: Question) -> Working:
    value = ask.operand("pixel", ask.entry.inputs[0], *ask.at)
    mean, (scale, std) = Operand("mean", ask.config.pixel_mean[ask.at[0]]), _scale_and_std(ask)
    line: Line = ["(", value, "×", scale, "−", mean, ") /", std]
    note = (
        "Models learn best from small numbers on both sides of 0. The scale, the mean and the "
        "standard deviation (std) are fixed: they are the same for every image."
    )
    return Working(line, (value.value * scale.value - mean.value) / std.value, note=note)


def normalize_pixel_backward(ask: Use) -> Local:
    scale, std = _scale_and_std(ask)
    return written_out(ask.at, [scale, "/", std], scale.value / std.value)


def cut_patch(ask: Question) -> Working:
    (patch, number), size = ask.at, ask.config.patch_size
    patch_row, patch_column = divmod(patch, ask.config.patch_grid[1])
    channel, place = divmod(number, size * size)
    y, x = divmod(place, size)
    row, column = patch_row * size + y, patch_column * size + x
    note = (
        f"Nothing is calculated here. This is the {CHANNELS[channel]} of the pixel in row {row}, "
        f"column {column} of the image. A patch lists all its reds, row by row, then its greens "
        "and then its blues."
    )
    return copied(ask.operand("normalized pixel", ask.entry.inputs[0], channel, row, column), note)


def cut_patch_backward(ask: Use) -> Local:
    (channel, row, column), size = ask.at, ask.config.patch_size
    (patch_row, y), (patch_column, x) = divmod(row, size), divmod(column, size)
    rows, columns = ask.config.patch_grid
    if patch_row >= rows or patch_column >= columns:  # a pixel at the edge that fills no patch
        return UNUSED
    place = (patch_row * columns + patch_column, (channel * size + y) * size + x)
    return written_out(place, ["1"], 1.0)


def prepend(ask: Question) -> Working:
    position, dimension = ask.at
    if position:
        projected = ask.operand("projected patch", ask.entry.inputs[0], position - 1, dimension)
        return copied(projected, "The patches' vectors are lined up behind the class token's.")
    learned = ask.operand("class token", ask.weight(), 0, dimension)
    note = (
        "The class token has no pixels. Its vector is stored in the model, and is the same for "
        "every image. It learns about the image only by attending to the patches."
    )
    return Working([learned], learned.value, row=learned.cell, note=note)


def prepend_backward(ask: Use) -> Local:
    row, dimension = ask.at
    position = 0 if ask.slot == "weight" else row + 1
    return written_out((position, dimension), ["1"], 1.0)


BACKWARD = {
    "normalize_pixel": normalize_pixel_backward,
    "cut_patch": cut_patch_backward,
    "prepend": prepend_backward,
}
RULES = by_name(pixel, normalize_pixel, cut_patch, prepend)

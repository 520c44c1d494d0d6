"""Edits to a copy of a built folder, wherever its layout puts the code."""

import re


def definition(folder, symbol):
    """The file that defines a function or a constant in C, and the match of the whole definition."""
    pattern = re.compile(rf"(?m)^\w[^;=(\n]*\(?\b{symbol}\)?(\([^;{{]*\{{[\s\S]*?\n\}}|\[[^;=]*=[^;]*;)")
    ((file, found),) = ((file, found) for file in folder.glob("*.c") if (found := pattern.search(file.read_text())))
    return file, found


def edit(folder, place, pattern, replacement):
    """Replaces the first match in a file, given by a glob, or in the definition of a symbol. Returns the file."""
    if symbol := re.fullmatch(r"[a-z]\w*", place):
        file, found = definition(folder, symbol[0])
        start, end = found.span()
    else:
        file = next(file for file in sorted(folder.glob(place)) if re.search(pattern, file.read_text(), re.DOTALL))
        start, end = 0, len(file.read_text())
    text = file.read_text()
    changed, count = re.subn(pattern, replacement, text[start:end], count=1, flags=re.DOTALL)
    assert count == 1, pattern
    file.write_text(text[:start] + changed + text[end:])
    return file


def ending(statements):
    """The pattern and the replacement that put these at the end of a function."""
    return r"\}$", f"\n{statements}\n}}"


def end_with(folder, function, statements):
    return edit(folder, function, *ending(statements))


def rename(folder, function, new_names):
    """Renames variables within one function."""
    for old, new in new_names.items():
        assert re.search(rf"\b{old}\b", definition(folder, function)[1][0]), old
        edit(folder, function, r".*", lambda whole, old=old, new=new: re.sub(rf"\b{old}\b", new, whole[0]))

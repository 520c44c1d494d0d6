"""What boards share whose images a cross compiler makes from a start-up file, such as Linux processes."""

from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from ecgen.lab.boards.base import Board, Image
from ecgen.lab.folder import Folder
from ecgen.lab.tools import run


class ProcessBoard(Board):
    compile_command: tuple[str, ...]
    link_flags: tuple[str, ...]
    ar: str
    start_up: Path
    standard = "c99"

    def library(self, folder: Folder, scratch: Path) -> Path:
        objects = scratch / "objects"
        objects.mkdir(parents=True, exist_ok=True)
        level = "-Os" if folder.options["variant"] == "looped" else "-O2"
        run([*self.compile_command, f"-std={self.standard}", level, "-c", *folder.sources], cwd=objects)
        archive = scratch / f"lib{folder.prefix}.a"
        run([self.ar, "rcs", archive, *(objects / f"{source.stem}.o" for source in folder.sources)])
        return archive

    def link(self, folder: Folder, library: Path, main: Path) -> Image:
        image, flags = main.with_suffix(".elf"), ("-Os", *self.link_flags, "-Wl,--gc-sections", f"-I{folder.path}")
        run([*self.compile_command, *flags, self.start_up, main, library, "-o", image])
        with image.open("rb") as stream:
            sections = [(section["sh_flags"], section["sh_size"]) for section in ELFFile(stream).iter_sections()]
        kinds = SH_FLAGS.SHF_ALLOC | SH_FLAGS.SHF_EXECINSTR | SH_FLAGS.SHF_WRITE
        code, constants, ram = (
            sum(size for flags, size in sections if flags & kinds == SH_FLAGS.SHF_ALLOC | kind)
            for kind in (SH_FLAGS.SHF_EXECINSTR, 0, SH_FLAGS.SHF_WRITE)
        )
        return Image(image, code, constants, ram)

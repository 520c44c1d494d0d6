/* The linker's command line defines lab_ram and lab_stack_top. */
ENTRY(lab_reset)

SECTIONS
{
    . = 0;
    .text : { KEEP(*(.vectors)) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.*) }
    . = lab_ram;
    .data : { *(.data .data.*) }
    .bss : { *(.bss .bss.* COMMON) }
    /DISCARD/ : { *(.ARM.exidx*) }
}

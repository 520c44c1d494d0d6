/* The simulator stops at each of these one-instruction routines, and the lab does its work. */
    .text
    .global main, lab_read, lab_write, lab_start, lab_stop, lab_halt
main:
    call    lab_main
lab_halt:
    ret
lab_read:
    ret
lab_write:
    ret
lab_start:
    ret
lab_stop:
    ret

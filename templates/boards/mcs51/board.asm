; The lab's services on s51. Output goes through the simulator's interface in pairs: a kind, then a byte.

        .module board
        .optsdcc -mmcs51 --model-large
        .globl  _lab_board, _lab_main, _lab_read, _lab_write, _lab_start, _lab_stop
        .globl  lab_mark, lab_halt

INTERFACE = 0xffff
REPLY = 0
STACK = 1
FINISHED = 2
PAINT = 0xff                    ; never the high byte of a return address

        .area   CSEG    (CODE)
_lab_board:
        lcall   _lab_main
        mov     a, #FINISHED
        lcall   send
lab_halt:
        sjmp    lab_halt

_lab_read:
        mov     dptr, #INTERFACE
        mov     a, #'f'
        movx    @dptr, a
        movx    a, @dptr
        jz      lab_halt        ; past the end of the request
        mov     a, #'r'
        movx    @dptr, a
        movx    a, @dptr
        mov     dpl, a
        ret

_lab_write:
        mov     b, dpl
        mov     a, #REPLY
send:
        mov     r0, a
        mov     dptr, #INTERFACE
        mov     a, #'w'
        movx    @dptr, a
        mov     a, r0
        movx    @dptr, a
        mov     a, #'w'
        movx    @dptr, a
        mov     a, b
        movx    @dptr, a
        ret

_lab_start:
        mov     r0, sp
1$:
        inc     r0
        mov     @r0, #PAINT
        cjne    r0, #0xfe, 1$   ; a stack that reaches the last byte counts as wrapped
        clr     c
        sjmp    lab_mark

_lab_stop:
        setb    c
lab_mark:                       ; the simulator reports its clock here
        jnc     3$
        mov     r0, #0xff
1$:
        dec     r0
        mov     a, r0
        xrl     a, sp
        jz      2$
        cjne    @r0, #PAINT, 2$
        sjmp    1$
2$:
        mov     a, r0
        clr     c
        subb    a, sp
        add     a, #2           ; this call's return address lies where the measured call's did
        mov     b, a
        mov     a, #STACK
        sjmp    send
3$:
        ret

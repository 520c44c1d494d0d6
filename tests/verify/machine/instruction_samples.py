"""Instances of every instruction form that the prover admits.

A template's `{a|b}` expands to each choice, and `<>` to braces.
Its capital letters stand for operands, drawn afresh for every instance.
`1f` is a label nearby; the benches say which registers hold pointers, indices and that label's address.
"""

import itertools
import random
import re
from collections.abc import Iterator, Mapping, Sequence


def _expand(template: str) -> Iterator[str]:
    pieces = re.split(r"\{([^{}]*\|[^{}]*)\}", template)
    choices = [piece.split("|") if place % 2 else [piece] for place, piece in enumerate(pieces)]
    return ("".join(chosen).replace("<", "{").replace(">", "}") for chosen in itertools.product(*choices))


def _instances(templates: str, operands: Mapping[str, Sequence[object]], count: int) -> list[str]:
    generator = random.Random(1)

    def fill(line: str) -> str:
        # Within an instance, no choice is drawn twice while another is left.
        left = {name: generator.sample(choices, len(choices)) * 4 for name, choices in operands.items()}
        return re.sub(r"\b[A-Z][A-Z0-9]*\b", lambda match: str(left[match[0]].pop()), line)

    lines = [line for template in templates.strip().splitlines() for line in _expand(template.strip())]
    return list(dict.fromkeys(fill(line) for line in lines for _ in range(count)))


_X86_CONDITIONS = "{o|no|b|ae|e|ne|be|a|s|ns|l|ge|le|g}"
_X86_ALU = "{add|adc|sub|sbb|and|or|xor|cmp|mov}"
_X86_SHIFT = "{shl|shr|sar|rol|ror}"
_X86_PACKED = (
    "{pand|pandn|por|pxor|andps|andnps|orps|xorps|andpd|xorpd|paddb|paddw|paddd|paddq|psubb|psubw|psubd|psubq"
    "|pcmpeqb|pcmpeqw|pcmpeqd|pcmpeqq|pcmpgtb|pcmpgtw|pcmpgtd|pcmpgtq|pmuludq|pmullw|pmulld|pmulhuw|pshufb"
    "|packuswb|packsswb|packusdw|packssdw|unpcklps|unpckhps|unpcklpd|unpckhpd"
    "|punpcklbw|punpckhbw|punpcklwd|punpckhwd|punpckldq|punpckhdq|punpcklqdq|punpckhqdq}"
)
_X86 = f"""
    {_X86_ALU} {{Q,Q|D,D|W,W|B,B|al,ch|rax,rax|ecx,ecx|Q,I|D,I|W,S|B,S|Q,MQ|D,MD|W,MW|B,MB|MQ,Q|MD,D|MW,W|MB,B}}
    {_X86_ALU} {{MQ,I|MD,I|MW,S|MB,S|rax,0x12345|Q,-1}}
    test {{Q,Q|D,D|B,B|rax,rax|Q,I|D,I|B,S|ah,S|MQ,I|MD,I|MB,S|MQ,Q|MD,D}}
    movabs Q,0x8123456789abcdef
    {{movzx|movsx}} {{Q,B|D,B|Q,W|D,W|D,MB|Q,MB|D,MW|Q,MW|eax,ch}}
    movsxd Q,{{D|MD}}
    lea {{Q|D}},{{[Q+Q*8+I]|[Q+Q]|[Q*4]|[Q-S]|[rip+1f]}}
    mov Q,[rip+window]
    {{neg|not|inc|dec|mul|imul}} {{Q|D|MQ|MD}}
    {{neg|not|inc|dec}} B
    imul {{Q,Q|D,D|Q,MQ|D,MD|Q,Q,I|D,D,I|Q,MQ,I|D,MD,I}}
    and edx,1; or ebx,2; {{div rbx|div ebx}}
    and edx,1; or qword ptr [rsi],2; div {{qword|dword}} ptr [rsi]
    mulx {{Q,Q,Q|Q,Q,MQ|D,D,D|D,D,MD|rax,rax,rbx|rdx,rcx,rdx}}
    {{adcx|adox}} {{Q,Q|Q,MQ|D,D|D,MD|rax,rax}}
    {_X86_SHIFT} {{Q,1|D,1|Q,N|D,S|Q,cl|D,cl|MQ,1|MQ,N|B,1|B,3}}
    {{rcl|rcr}} {{Q|D|MQ}},1
    {{shld|shrd}} {{Q,Q,N|D,D,S|Q,Q,cl|MQ,Q,N|Q,Q,1}}
    {{shlx|shrx|sarx|bzhi}} {{Q,Q,Q|D,D,D|Q,MQ,Q}}
    rorx {{Q,Q,N|D,D,S|Q,MQ,N|D,MD,S}}
    andn {{Q,Q,Q|D,D,D|Q,Q,MQ}}
    {{bt|bts|btr|btc}} {{Q,N|D,S|Q,Q|D,D|MQ,N|MD,S}}
    bswap {{Q|D}}
    xchg {{Q,Q|D,D|rax,rbx}}
    cmov{_X86_CONDITIONS} {{Q,Q|D,D|Q,MQ|D,MD}}
    set{_X86_CONDITIONS} {{B|MB}}
    j{_X86_CONDITIONS} 1f
    {{jrcxz|jmp|call}} 1f
    {{jmp|call}} r10
    {{ret|nop|endbr64|clc|stc|cmc|cqo|cdq|cdqe|nop MD|nop MW|vzeroupper|vzeroall}}
    push {{Q|MQ|I}}
    pop {{Q|MQ}}
    mov rbp,rsp; leave
    {{add|sub}} rsp,24
    and rsp,-32
    mov ecx,3; rep {{stos|movs}}{{b|d|q}}
    {_X86_PACKED} X,{{X|MX}}
    v{_X86_PACKED} {{X,X,X|X,X,MX|Y,Y,Y|Y,Y,MY}}
    {{pxor|pcmpeqd|psubq}} xmm1,xmm1
    {{|v}}{{movdqa|movdqu|movaps|movups|movapd|movupd}} {{X,X|X,MX|MX,X}}
    v{{movdqa|movdqu|movaps|movups}} {{Y,Y|Y,MY|MY,Y}}
    {{|v}}movq {{X,X|X,Q|Q,X|X,MQ|MQ,X}}
    {{|v}}movd {{X,D|D,X|X,MD|MD,X}}
    {{movss X,X|movss X,MD|movss MD,X|movsd X,X|movsd X,MQ|movsd MQ,X|movlhps X,X|movhlps X,X}}
    mov{{l|h}}p{{s|d}} {{X,MQ|MQ,X}}
    vmov{{l|h}}ps {{X,X,MQ|MQ,X}}
    {{|v}}movddup X,{{X|MQ}}
    {{psllw|pslld|psllq|psrlw|psrld|psrlq|psraw|psrad}} X,{{N|S|X}}
    v{{psllw|pslld|psllq|psrlw|psrld|psrlq|psraw|psrad}} {{X,X|Y,Y}},{{N|S}}
    {{pslldq X|psrldq X|vpslldq X,X|vpsrldq X,X|vpslldq Y,Y|vpsrldq Y,Y}},{{S|8|4}}
    vps{{l|r}}lv{{d|q}} {{X,X,X|Y,Y,Y}}
    {{|v}}pshuf{{d|lw|hw}} X,{{X|MX}},C
    vpshuf{{d|lw|hw}} Y,{{Y|MY}},C
    {{pblendw|shufps|shufpd|pclmulqdq}} X,{{X|MX}},C
    v{{pblendw|pblendd|shufps|shufpd|pclmulqdq}} {{X,X,X|X,X,MX|Y,Y,Y|Y,Y,MY}},C
    {{pclmulqdq X,X|vpclmulqdq X,X,X|vpclmulqdq Y,Y,Y}},{{0|1|16|17}}
    {{palignr X,X|palignr X,MX|vpalignr X,X,X|vpalignr X,X,MX|vpalignr Y,Y,Y|vpalignr Y,Y,MY}},{{S|8}}
    vpblendvb {{X,X,X,X|Y,Y,Y,Y|X,X,MX,X|Y,Y,MY,Y}}
    {{pinsrq X|vpinsrq X,X}},{{Q|MQ}},{{0|1}}
    {{pinsrd X|vpinsrd X,X}},{{D|MD}},{{0|3}}
    {{pinsrw X,D|pinsrw X,MW|pinsrb X,D|pextrw D,X|pextrb D,X}},S
    {{|v}}pextrq {{Q|MQ}},X,{{0|1}}
    {{|v}}pextrd {{D|MD}},X,{{1|2}}
    vinsert{{i|f}}128 Y,Y,{{X|MX}},{{0|1}}
    vextract{{i|f}}128 {{X|MX}},Y,{{0|1}}
    vpbroadcast{{b|w|d|q}} {{X|Y}},X
    {{vpbroadcastq X,MQ|vpbroadcastq Y,MQ|vpbroadcastd X,MD|vpbroadcastd Y,MD|vbroadcasti128 Y,MX}}
    {{vpermq Y|vperm2i128 Y,Y}},{{Y|MY}},C
    vpermd Y,Y,{{Y|MY}}
    {{|v}}pmov{{z|s}}x{{bw|wd|dq}} X,{{X|MQ}}
    vpmovzx{{bw|wd|dq}} Y,{{X|MX}}
    {{ptest X,X|vptest X,X|vptest Y,Y|pmovmskb D,X|vpmovmskb D,X|vpmovmskb D,Y|movmskps D,X|movmskpd D,X}}
    sha256{{msg1|msg2|rnds2}} X,{{X|MX}}
"""
_X86_PLACES = ("[rsi]", "[rsi-32]", "[rdi+r9*8]", "[rsp+32]", "[rip+window+64]")
_X86_SIZES = {"MB": "byte", "MW": "word", "MD": "dword", "MQ": "qword", "MX": "xmmword", "MY": "ymmword"}
_X86_OPERANDS: dict[str, Sequence[object]] = {
    "Q": ("rax", "rbx", "rcx", "rdx", "rbp", "r8", "r12", "r15"),
    "D": ("eax", "ebx", "ecx", "edx", "ebp", "r8d", "r13d"),
    "W": ("ax", "bx", "cx", "r11w"),
    "B": ("al", "cl", "dl", "bpl", "r14b"),
    "X": ("xmm0", "xmm1", "xmm7", "xmm8", "xmm15"),
    "Y": ("ymm0", "ymm1", "ymm7", "ymm8", "ymm15"),
    "I": (0, 1, -1, 127, -128, 0x7FFFFFFF, -0x80000000, 0x12345),
    "N": (2, 31, 32, 33, 63),
    "S": (2, 3, 7, 9, 15, 17, 31),
    "C": (0x00, 0x1B, 0x4E, 0xB1, 0xD8, 0x21, 0x83, 0xFE, 0x38),
    **{name: [f"{size} ptr {place}" for place in _X86_PLACES] for name, size in _X86_SIZES.items()},
}

_ARM_CONDITIONS = "{eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le}"
_SHIFTED = "R|R,lsl N|R,lsr N|R,asr N|R,ror N|R,rrx|I"
_BY_REGISTER = "R,lsl R|R,lsr R|R,asr R|R,ror R"
_THUMB1 = f"""
    {{adds|subs}} {{L,L,L|L,L,#3|L,#200|r0,r0,r0}}
    {{adcs|sbcs|ands|orrs|eors|bics|mvns|lsls|lsrs|asrs|rors|cmp|cmn|tst|movs}} {{L,L|r1,r1}}
    {{rsbs L,L,#0|muls L,L}}
    {{movs|cmp}} L,#{{0|1|255}}
    {{lsls|lsrs|asrs}} L,L,N
    {{lsrs|asrs}} L,L,#32
    {{mov|add|cmp}} {{H,L|L,H|H,H}}
    {{add sp,#16|sub sp,#16|add L,sp,#8|add sp,r5|mov sp,r6|mov L,sp|add r0,sp|add L,pc|adr L,2f|ldr L,2f|nop}}
    {{ldr|str|ldrh|strh|ldrb|strb}} L,{{[r6]|[r6,#12]|[r6,r5]}}
    {{ldrsh|ldrsb}} L,[r6,r5]
    {{ldr|str}} L,{{[sp]|[sp,#8]}}
    {{ldm|stm}} r6!,{{<r0>|<r0,r2,r3>}}
    ldm r6,<r1,r6>
    {{push <r0>|push <r1,r4,lr>|pop <r0>|pop <r1,r2,r4>|pop <pc>|sub sp,#8; pop <r0,r4,pc>}}
    b{_ARM_CONDITIONS} 1f
    {{b 1f|bx r7}}
"""
_THUMB6 = """
    {uxth|uxtb|sxth|sxtb|rev|rev16} L,L
    {bl 1f|blx r7|mov pc,r7|muls r1,r1}
"""
_ARM_AND_THUMB2 = f"""
    {{add|sub|rsb|adc|sbc|and|orr|eor|bic}}{{|s}} R,R,{{{_SHIFTED}}}
    {{adc|sbc|add|sub|eor}}{{|s}} r8,r8,r8
    {{mov|mvn}}{{|s}} R,{{{_SHIFTED}|R,lsr #32|R,asr #32}}
    {{cmp|cmn|tst|teq}} R,{{{_SHIFTED}}}
    {{lsl|lsr|asr|ror}}{{|s}} R,R,R
    {{mul R,R,R|mla R,R,R,R|umull R,R,R,R|umlal R,R,R,R|smull R,R,R,R|smlal R,R,R,R}}
    {{ldr|str|ldrh|strh|ldrb|strb|ldrsh|ldrsb}} R,{{[r6]|[r6,#12]|[r6,#-8]|[r6,r5]|[r6,#4]!|[r6],#4|[r6],#-4|[sp,#4]}}
    {{ldr|str|ldrb}} R,[r6,r5,lsl #2]
    {{ldm|stm|ldmdb|stmdb}} r6{{|!}},{{<r0,r8>|<r1,r2,r4,r10,r12,lr>}}
    {{ldm|stm}} sp,<r0,r8>
    ldm r6,<r0,r6,r8>
    {{push <r8>|push <r4,r8,lr>|pop <r8>|pop <r4,r8,lr>|sub sp,sp,#8; pop <r4,r8,pc>|ldr pc,[sp],#4|str lr,[sp,#-12]!}}
    {{add R,sp,#12|sub sp,sp,#16|add sp,sp,r5|sub sp,sp,r5|mov R,sp|adr R,2f|ldr R,2f|2: adr R,2b}}
"""
_ARM = f"""
    {_ARM_AND_THUMB2}
    {{add|sub|rsb|and|orr|eor|bic}}{{|s}} R,R,{{{_BY_REGISTER}}}
    {{mvn|tst}} R,{{{_BY_REGISTER}}}
    add R,pc,R
    rsc{{|s}} R,R,{{{_SHIFTED}}}
    {{muls R,R,R|mlas R,R,R,R|umulls R,R,R,R|umlals R,R,R,R}}
    {{ldr|str|ldrh|ldrb}} R,{{[r6,-r5]|[r6],r5|[r6,r5]!}}
    {{ldr|ldrb}} R,[r6,r5,lsr #1]
    {{ldmib|stmib|ldmda|stmda}} r6{{|!}},<r0,r8>
    {{ldm|stm}} r6{{|!}},<r0>
    {{eor|adds|adcs}}{_ARM_CONDITIONS} R,R,R,lsr N
    {{b|bl}}{_ARM_CONDITIONS} 1f
    {{ldr|str}}{{cs|ne}} R,[r6],#4
    {{b 1f|bl 1f|bx r7|bxeq r7|mov pc,r7|nop|umlalcc R,R,R,R|eorne R,R,R,lsl R}}
"""
_THUMB2 = f"""
    {_THUMB1}
    {_THUMB6}
    {_ARM_AND_THUMB2}
    orn{{|s}} R,R,{{{_SHIFTED}}}
    {{and|eor|orr|bic}}{{|s}} R,R,#{{0x55555555|0x00ff00ff|0xff00ff00}}
    {{mov.w|movs.w}} R,{{R|I}}
    {{movw|movt}} R,#{{0|0xffff|0x1234}}
    {{addw|subw}} {{R,R,#0xabc|sp,sp,#20|R,sp,#20}}
    {{umull r0,r1,r0,r1|mls R,R,R,R|udiv R,R,R|clz R,R|rbit R,R}}
    {{uxth|uxtb|sxth|sxtb|rev|rev16}}.w R,R
    {{uxth|uxtb}} R,R,ror #{{8|16}}
    {{ubfx R,R|sbfx R,R|bfi R,R|bfc R}},{{#0,#13|#7,#25|#31,#1|#8,#8}}
    {{ldrd|strd}} R,R,{{[r6]|[r6,#8]|[r6,#-8]!|[r6],#8|[sp,#4]}}
    {{ldrd r6,r0,[r6]|ldrd r0,r6,[r6,#4]|ldrd R,R,2f|ldrh R,[r6,r5,lsl #1]|ldr.w R,2f|nop.w}}
    b{_ARM_CONDITIONS}.w 1f
    {{b.w 1f|cbz L,1f|cbnz L,1f}}
    {{it eq; addeq|it ne; addne|it cs; eorcs|it cc; adccc|it mi; submi|it pl; mvnpl|it vs; cmpvs}} L,L
    {{it vc; movvc|it hi; lslhi|it ls; sbcls|it ge; rsbge|it lt; orrlt|it gt; andgt|it le; mulle}} L,L
    itete cs; addcs L,L; subscc R,R,R; eorcs R,R,R,lsl N; movcc L,#1
    itt ne; ldrne L,[r6]; bne 1f
"""
_DSP_AND_FLOATING = """
    {umaal R,R,R,R|umaal r0,r1,r0,r1}
    {uxtah|uxtab} R,R,R{|,ror #16}
    {pkhbt R,R,R|pkhbt R,R,R,lsl #16|pkhtb R,R,R,asr #16}
    {vmov S,R|vmov R,S|vmov s4,s5,R,R|vmov R,R,s17,s18|vmov d3,R,R|vmov R,R,d9|vmov.f32 S,S}
    {vldr|vstr} {S|d8},{[r6]|[r6,#8]|[sp,#-4]}
    {vpush|vpop|vldm r6,|vldm r6!,|vstm r6,|vstm r6!,} {<s16-s19>|<d8-d9>}
"""
_ARM_OPERANDS: dict[str, Sequence[object]] = {
    "L": ("r0", "r1", "r2", "r3", "r4"),
    "H": ("r8", "r9", "r10", "r11", "r12", "lr"),
    "R": ("r0", "r3", "r8", "r9", "r10", "r11", "r12", "lr"),
    "S": ("s0", "s1", "s15", "s16", "s31"),
    "N": ("#1", "#7", "#16", "#31"),
    "I": ("#0", "#1", "#255", "#0x80000000", "#0xff000000", "#0x3fc00"),
}

# s0 points into the window, and t1 and ra hold the label's address. The compressed forms can name only an L.
_RV32 = """
    {add|sub|and|or|xor|sll|srl|sra|slt|sltu} {R,R,R|a0,a0,L|t3,t3,R|a1,a1,a1|R,zero,R|R,R,zero|R,zero,zero}
    {mul|mulh|mulhu|mulhsu|div|divu|rem|remu} {R,R,R|a0,a0,L|a1,a1,a1|R,zero,R|R,R,zero}
    {addi|andi|ori|xori|slti|sltiu} {R,R|a2,a2|R,zero},{I|0|1|-1|-32|31}
    {slli|srli|srai} {R,R|a2,a2|R,zero},{1|16|31|N}
    {lui|auipc} R,{0|1|31|0x12345|0x80000|0xfffe0|0xfffff}
    {lw|sw} {L|R},{0(s0)|76(s0)|-8(s0)|0(sp)|60(sp)}
    {lh|lhu|sh} R,{0(s0)|-2(s0)}
    {lb|lbu|sb} R,{0(s0)|-3(s0)}
    {sw|sh|sb} zero,{4(s0)|4(sp)}
    {lw s0,4(s0)|addi sp,sp,-496|addi sp,sp,48|addi sp,sp,-16|addi L,sp,4|addi L,sp,1020|mv R,R|nop}
    {beq|bne|blt|bge|bltu|bgeu} {R,R|L,zero|R,zero|zero,R},1f
    {j|jal|jal t0,|.option rvc; c.jal} 1f
    {ret|jr t1|jalr t1|jalr ra|jalr t0,t1|call 1f|tail 1f|addi t1,t1,3; jalr ra,-2(t1)|addi t1,t1,1; jr t1}
    addi t1,t1,1; {jalr t1|jalr t0,t1|addi t1,t1,4; jr -4(t1)}
    addi ra,ra,1; ret
"""
_RV32_OPERANDS: dict[str, Sequence[object]] = {
    "L": ("s1", "a0", "a1", "a2", "a3", "a4", "a5"),
    "R": ("t0", "t2", "t3", "t6", "s1", "s2", "s11", "a0", "a5", "a7", "gp", "tp"),
    "I": (2047, -2048, 0x555, -0x123, 255),
    "N": (2, 7, 15, 17, 30),
}

# x6 points into the window, x5 is a small index, and x7 and x30 hold the label's address.
_A64_SHIFTS = "|,lsl N|,lsr N|,asr N"
_A64_PLACES = "[x6]|[x6,#16]|[x6,#-16]!|[x6],#16|[sp]|[sp,#16]|[sp,#-16]!|[sp],#16"
_AARCH64 = f"""
    {{add|sub|and|bic}}{{|s}} {{X,X,X|W,W,W}}{{{_A64_SHIFTS}}}
    {{orr|eor|orn|eon}} {{X,X,X|W,W,W}}{{{_A64_SHIFTS}|,ror N}}
    {{add|sub|and}}{{|s}} {{X,X,X,lsl H|X,X,X,lsr H|x1,x1,x1|X,xzr,X|X,X,xzr|X,xzr,xzr|X,xzr,X,lsl H|X,xzr,X,lsr H}}
    {{orr|eor}} {{X,X,X,lsl H|X,X,X,lsr H|x1,x1,x1|X,X,xzr}}
    {{add|sub}}{{|s}} {{X,X|W,W}},{{#0|#1|I|#0x7ff000}}
    {{add|sub}}{{|s}} X,X,W,{{uxtw|sxtw|uxtb|uxth|uxtw #3|sxtw #2}}
    {{and|ands|orr|eor}} {{X,X,M|X,X,#1|W,W,#0xff00ff00|W,W,#1}}
    {{cmp|cmn|tst}} {{X,X|W,W|X,#1|W,#0x70|X,X,lsl N}}
    {{adc|sbc}}{{|s}} {{X,X,X|W,W,W|x1,x1,x1|X,X,xzr|X,xzr,X|X,xzr,xzr|xzr,X,X}}
    {{mov|mvn|neg|negs}} {{X,X|W,W|X,xzr}}
    {{mov X,M|mov X,#0|mov X,I|mov X,#-5|mov W,I|mov W,#-5|mov X,#0x123400000000|mov X,#0xffff1234ffffffff}}
    {{mov X,#0x12340000|mov X,#0x8234000000000000|mov X,#0x1234ffffffffffff|mov X,#0xffffffff1234ffff}}
    movk {{X,I|W,I|W,I,lsl #16|X,I,lsl #16|X,I,lsl #32|X,I,lsl #48}}
    {{lsl|lsr|asr|ror}} {{X,X,N|X,X,H|W,W,N|X,X,X|W,W,W}}
    {{ubfx|sbfx|ubfiz|sbfiz|bfi|bfxil}} {{X,X|W,W}},{{#0,#13|#7,#24|#30,#1|#8,#8}}
    {{ubfx X,X,#33,#20|extr X,X,X,H|extr W,W,W,N|sxtb X,W|sxtb W,W|sxth W,W|sxtw X,W|uxtb W,W|uxth W,W}}
    {{rev|rev16}} {{X,X|W,W}}
    {{mul|udiv}} {{X,X,X|W,W,W|x1,x1,x1}}
    {{madd|msub}} {{X,X,X,X|W,W,W,W}}
    {{umulh X,X,X|umulh x1,x1,x1|smulh X,X,X|umull X,W,W|umaddl X,W,W,X|smull X,W,W}}
    csel X,X,X,{_ARM_CONDITIONS}
    csel {{X,xzr,X|X,X,xzr|X,xzr,xzr|W,W,W}},{{cs|ne}}
    {{csinc|csinv|csneg}} {{X,X,X|W,W,W}},{{hi|lt}}
    {{cset X|cset W|csetm X|csetm W|cinc X,X|cneg X,X|cneg W,W}},{{eq|cc}}
    {{ccmp|ccmn}} {{X,X|W,W|X,#5|W,#0}},{{#0|#4|#11}},{{ne|ls}}
    ccmp x0,x3,#2,ne; add x8,x8,#1; ccmp x0,x3,#2,ne
    {{ldr|str}} {{X|W|D|Q}},{{{_A64_PLACES}|[x6,x5]}}
    {{ldr|str}} {{X,[x6,x5,lsl #3]|W,[x6,w5,uxtw #2]}}
    {{ldur|stur}} {{X|W|Q}},[x6,#-7]
    {{ldp|stp}} {{X,X|W,W|D,D|Q,Q}},{{{_A64_PLACES}}}
    {{ldp x6,X,[x6]|ldp X,x6,[x6,#8]|ldr x6,[x6]|stp x1,x1,[x6]|stp xzr,X,[x6]|str xzr,[x6]|ldr X,2f}}
    {{ldrb|strb|ldrh|strh|ldrsb|ldrsh}} W,{{[x6]|[x6,#6]|[x6,x5]|[x6],#2|[x6,#-2]!}}
    {{ldurb W|sturb W|ldrsb X|ldrsw X}},[x6,#-4]
    {{add|sub}} {{sp,sp,#32|sp,sp,#0x1000|X,sp,#8|X,sp,#0x1000|X,sp,X}}
    {{mov X,sp|adr X,2f|adrp X,2f|nop|hint #34}}
    b.{_ARM_CONDITIONS} 1f
    {{b|bl|cbz X,|cbnz W,|tbz X,#40,|tbnz W,#0,}} 1f
    {{br x7|blr x7|ret}}
    {{fmov D,X|fmov X,D|fmov S,W|fmov W,S|mov X,V.d[1]|mov V.d[1],X|mov V.16b,V.16b|dup V.2d,X|movi V.4s,#0}}
    {{eor|and|orr}} V.16b,V.16b,V.16b
    {{pmull V.1q,V.1d,V.1d|pmull v1.1q,v1.1d,v1.1d|pmull2 V.1q,V.2d,V.2d}}
"""
_AARCH64_OPERANDS: dict[str, Sequence[object]] = {
    **{kind: [f"{kind.lower()}{number}" for number in (0, 3, 8, 17, 19, 28, 29)] for kind in "XW"},
    **{kind: [f"{kind.lower()}{number}" for number in (0, 1, 9, 16, 31)] for kind in "VQDS"},
    "N": ("#1", "#7", "#16", "#31"),
    "H": ("#32", "#33", "#63"),
    "I": ("#2", "#255", "#0xabc", "#0xfff"),
    "M": ("#0xffffffff", "#0xffffffff00000001", "#0x5555555555555555", "#0x7fffffffffffffff", "#0x3f00"),
}

_STORED = "(a0)|(a0)+|-(a0)|12(a1)|-4(a0,d6.w)|2(a1,d6.l)|window+8"
_READ = f"D|{_STORED}|2f(pc)|2f(pc,d7.w)"
_M68K_CONDITIONS = "{hi|ls|cc|cs|ne|eq|vc|vs|pl|mi|ge|lt|gt|le}"
_M68K = f"""
    move.{{b|w|l}} {{{_READ}|#100}},{{D|{_STORED}}}
    move.{{w|l}} A,{{D|{_STORED}}}
    move.l #I,D
    {{movea|adda|suba|cmpa}}.{{w|l}} {{{_READ}|A|#-100|#0x7fff}},A
    {{add|sub|cmp|and|or}}.{{b|w|l}} {{{_READ}}},D
    {{add|sub|cmp}}.{{w|l}} A,D
    {{add|sub|eor|addx|subx}}.{{w|l}} d1,d1
    {{add|sub|and|or|eor}}.{{b|w|l}} D,{{{_STORED}}}
    eor.{{b|w|l}} D,D
    {{addi|subi|cmpi|andi|ori|eori}}.{{b #0x81|w #J|l #I}},{{D|{_STORED}}}
    {{addq|subq}}.{{b|w|l}} #Q,{{D|{_STORED}}}
    {{addq|subq}}.{{w|l}} #Q,A
    moveq #{{0|-1|127|-128}},D
    {{addx|subx}}.{{b|w|l}} {{D,D|-(a0),-(a1)}}
    {{clr|neg|not|tst}}.{{b|w|l}} {{D|{_STORED}}}
    negx.{{b|w|l}} {{D|(a0)|(a0)+|-(a0)|12(a1)}}
    {{asl|asr|lsl|lsr|rol|ror}}.{{b|w|l}} {{#1|#Q|D}},D
    {{roxl|roxr}}.{{b|w|l}} {{#1|#Q}},D
    {{asl|asr|lsl|lsr|rol|ror|roxl|roxr}}.w {{(a0)|(a0)+|-(a0)|12(a1)}}
    {{mulu|muls}}.w {{{_READ}|#J}},D
    {{ori.w #1,d1; divu.w d1|divu.w #8191|divu.w #1}},d2
    {{swap|ext.w|ext.l}} D
    exg {{D,D|D,A|A,A}}
    {{btst|bset|bclr|bchg}} {{#0|#7|#31|D}},D
    {{btst|bset|bclr}} #5,{{(a0)|12(a1)}}
    lea {{(a0)|12(a1)|-4(a0,d6.w)|2(a1,d6.l)|4(a0,a1.l)|window+8|2f(pc)|2f(pc,d7.w)}},A
    pea {{(a0)|12(a1)|window+8|2f(pc)}}
    movem.{{w|l}} {{d0-d2/a3|d1|a2-a4}},{{(a0)|-(a0)|12(a1)|-(sp)}}
    movem.{{w|l}} {{(a0)|(a0)+|12(a1)|(sp)+}},{{d0-d2/a3|d1|a2-a4}}
    movem.l {{2f(pc)|window+8|(a0)}},d0/a0
    s{_M68K_CONDITIONS} {{D|(a0)}}
    b{_M68K_CONDITIONS}.{{s|w}} 1f
    {{bra.s|bra.w|bsr.s|bsr.w|dbra D,}} 1f
    {{jmp|jsr}} {{(a5)|1f(pc)|(1f).l}}
    {{rts|nop|link a6,#-12|movea.l sp,a6; unlk a6}}
"""
_M68K_OPERANDS: dict[str, Sequence[object]] = {
    "D": ("d0", "d1", "d2", "d3", "d4", "d5"),
    "A": ("a2", "a3", "a4"),
    "I": (1, -1, 0x7FFFFFFF, 0x80000000, 0xFFFF0000, 0x12345),
    "J": (1, 0xFFFF, 0x8000, 0x7FFF, 0x1FFF),
    "Q": range(1, 9),
}

_MCS51 = """
    {add|addc|subb|anl|orl|xrl|mov} a,{R|D|@r0|@r1|#I|acc|b|#0xff}
    {anl|orl|xrl} D,{a|#I}
    {inc|dec} {a|R|D|@r0}
    {nop|inc dptr|mul ab|div ab|clr a|cpl a|rl a|rlc a|rr a|rrc a|swap a|ret}
    mov {R|D|@r1},{a|D|#I}
    mov {D,R|D,@r0|dptr,#0x12fe|a,psw|D,psw|D,sp|sp,#0x30|p2,a}
    anl a,#0xe7; mov psw,a
    {push|pop} {D|acc|dpl|dph|b}
    push psw; cpl c; pop psw
    {xch a,R|xch a,D|xch a,@r0|xchd a,@r1}
    mov dptr,#0x7003; movx {a,@dptr|@dptr,a}
    mov p2,#0x70; mov r1,#5; movx {a,@r1|@r1,a}
    anl a,#3; {mov dptr,#2f; movc a,@a+dptr|movc a,@a+pc}
    {clr|setb|cpl} {c|B}
    {mov c,B|mov B,c|anl c,B|anl c,/B|orl c,B|orl c,/B}
    {jc|jnc|jz|jnz|sjmp|ljmp|ajmp|lcall|acall|jb B,|jnb B,|jbc B,|djnz R,|djnz D,} 1f
    cjne {a,D|a,#I|R,#I|@r0,#I},1f
    mov a,#2; mov dptr,#(1f-2); jmp @a+dptr
"""
_MCS51_OPERANDS: dict[str, Sequence[object]] = {
    "R": ("r2", "r3", "r4", "r5", "r6", "r7"),
    "D": ("0x02", "0x07", "0x08", "0x21", "0x3f", "acc", "b", "dpl", "dph"),
    "B": ("0x00", "0x0b", "0x7f", "acc.0", "acc.7", "b.3", "psw.2", "psw.5", "psw.7"),
    "I": (0, 1, 0x7F, 0x80, 0xFF),
}

# X, Y and Z point into the window. No sample but those of `elpm` and `lpm` changes them otherwise than by a step.
_AVR = """
    {add|adc|sub|sbc|and|or|eor|mov|cp|cpc|mul} {R,R|r5,r5|r0,r1}
    {subi|sbci|andi|ori|cpi|ldi} H,I
    {muls|mulsu} M,M
    {com|neg|swap|inc|dec|asr|lsr|ror|push|pop} R
    movw P,P
    {adiw|sbiw} r24,Q
    {adiw|sbiw} {r26|r28|r30},Q
    ld R,{x|x+|-x|y+|-y|z+|-z}
    st {x|x+|-x|y+|-y|z+|-z},R
    ldd R,{y|z}+Q
    std {y|z}+Q,R
    {lds R,0x2f3|sts 0x2f3,R}
    ldi r30,lo8(near); ldi r31,hi8(near); {lpm|lpm R,z|lpm R,z+}
    ldi r30,0xff; ldi r31,0xff; ldi r16,{0|1}; out 0x3b,r16; {elpm|elpm R,z|elpm R,z+; elpm R,z+}
    {bset|bclr} F
    {bst|bld} R,B
    in R,{0x3d|0x3e}
    in r0,0x3f; cli; out 0x3e,r29; out 0x3f,r0; out 0x3d,r28
    {brbs|brbc} F,1f
    {cpse R,R|sbrc R,B|sbrs R,B}; {rjmp|jmp} 1f
    {nop|ret|rcall 1f|call 1f}
    ldi r30,pm_lo8(1f); ldi r31,pm_hi8(1f); {ijmp|icall}
"""
_AVR_OPERANDS: dict[str, Sequence[object]] = {
    "R": [f"r{number}" for number in range(26)],
    "H": [f"r{number}" for number in range(16, 26)],
    "M": [f"r{number}" for number in range(16, 24)],
    "P": [f"r{number}" for number in range(0, 32, 2)],
    "I": (0, 1, 0x7F, 0x80, 0xFF, 0x5A),
    "Q": (0, 1, 21, 42, 63),
    "F": tuple(range(7)),
    "B": tuple(range(8)),
}


def samples(isa: str) -> list[tuple[str, bool]]:
    """Each instance, and whether it is Thumb code."""
    if isa == "x86-64":
        return [(line, False) for line in _instances(_X86, _X86_OPERANDS, 2)]
    if isa == "aarch64":
        return [(line, False) for line in _instances(_AARCH64, _AARCH64_OPERANDS, 3)]
    if isa == "68000":
        return [(line, False) for line in _instances(_M68K, _M68K_OPERANDS, 2)]
    if isa == "8051":
        return [(line, False) for line in _instances(_MCS51, _MCS51_OPERANDS, 5)]
    if isa == "avr":
        return [(line, False) for line in _instances(_AVR, _AVR_OPERANDS, 5)]
    if isa == "rv32imc":
        # The assembler compresses what it can, so each is also given where it may not.
        lines = _instances(_RV32, _RV32_OPERANDS, 3)
        return [(f".option {size}; {line}", False) for size in ("rvc", "norvc") for line in lines]
    thumb = {
        "armv4t": _THUMB1,
        "armv6-m": _THUMB1.rstrip() + _THUMB6,
        "armv7-m": _THUMB2,
        "armv7e-m": _THUMB2.rstrip() + _DSP_AND_FLOATING,
    }[isa]
    arm = _instances(_ARM, _ARM_OPERANDS, 3) if isa == "armv4t" else []
    return [(line, False) for line in arm if line] + [
        (line, True) for line in _instances(thumb, _ARM_OPERANDS, 3) if line
    ]

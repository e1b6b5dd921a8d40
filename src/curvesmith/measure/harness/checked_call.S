/* harness_call() loads the registers from harness_before, calls, and stores them in harness_after.
 *
 * harness_before: the function, six arguments, the registers that a callee keeps, and the others.
 * harness_after: the result, and the registers that a callee keeps. SP is the first of those.
 */
#if defined(__x86_64__)
#define ARGUMENTS rdi, rsi, rdx, rcx, r8, r9
#define KEPT rsp, rbx, rbp, r12, r13, r14, r15
#define SCRATCH rax
#define VECTORS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define RESULT rax
#define FUNCTION r10
#define CALL call *%r10
.macro point_at symbol
    leaq \symbol(%rip), %r11
.endm
.macro load register
    movq offset(%r11), %\register
.endm
.macro store register
    movq %\register, offset(%r11)
.endm
.macro scramble number
    movddup offset + 8 * \number(%r11), %xmm\number
.endm

#elif defined(__aarch64__)
#define ARGUMENTS x0, x1, x2, x3, x4, x5
#define KEPT sp, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29, \
             d8, d9, d10, d11, d12, d13, d14, d15
#define SCRATCH x6, x7, x8, x9, x10, x11, x12, x13, x14, x15, x18
#define VECTORS 0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
#define RESULT x0
#define FUNCTION x17
#define LINK x30
#define CALL blr x17
.macro point_at symbol
    adrp x16, \symbol
    add x16, x16, :lo12:\symbol
.endm
.macro load register
.ifc \register, sp
    ldr x9, [x16, offset]
    mov sp, x9
.else
    ldr \register, [x16, offset]
.endif
.endm
.macro store register
.ifc \register, sp
    mov x9, sp
    str x9, [x16, offset]
.else
    str \register, [x16, offset]
.endif
.endm
.macro scramble number
    ldr d\number, [x16, offset + 8 * \number]
    dup v\number\().2d, v\number\().d[0]
.endm

#else
#define ARGUMENTS a0, a1, a2, a3, a4, a5
#define KEPT sp, gp, tp, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
#define SCRATCH a6, a7, t0, t3, t4, t5, t6
#define RESULT a0
#define FUNCTION t2
#define LINK ra
#define CALL jalr t2
.macro point_at symbol
    la t1, \symbol
.endm
.macro load register
    lw \register, offset(t1)
.endm
.macro store register
    sw \register, offset(t1)
.endm
#endif

.macro each action, symbol, registers:vararg
    point_at \symbol
    .set offset, 0
.irp register, \registers
    \action \register
    .set offset, offset + __SIZEOF_POINTER__
.endr
.endm

#ifdef LINK
#define OURS LINK, KEPT
#else
#define OURS KEPT
#endif

    .text
    .global harness_call, harness_call_site, harness_return_site, harness_kept_names
harness_call:
    each store, ours, OURS
    each load, harness_before, FUNCTION, ARGUMENTS, KEPT, SCRATCH
#ifdef VECTORS
.irp number, VECTORS
    scramble \number
.endr
#endif
harness_call_site:
    CALL
harness_return_site:
    each store, harness_after, RESULT, KEPT
    each load, ours, OURS
    ret

    .section .rodata
harness_kept_names:
.irp register, KEPT
    .asciz "\register"
.endr
    .byte 0

    .bss
    .balign 8
ours:
    .zero 256

    .section .note.GNU-stack, "", %progbits

/* printf. The parser promotes the further arguments that are scalar integers, and emu/lower/call.c
 * packs them all for the operation. */

__op(printf) int printf(const __constant char *format, ...);

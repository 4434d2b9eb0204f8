// SHA-256 of messages of 8 words. `constants` holds the 8 words of the first state, then the 64 round
// constants.
#define ROTR(x, n) rotate((x), 32u - (n))

__kernel void sha256(__global uint *digests, __global const uint *messages, __constant uint *constants)
{
    uint gid = get_global_id(0);
    uint w[64];
    for (int i = 0; i < 8; i++)
        w[i] = messages[gid * 8 + i];
    w[8] = 0x80000000u;
    for (int i = 9; i < 15; i++)
        w[i] = 0;
    w[15] = 256;
    for (int i = 16; i < 64; i++) {
        uint s0 = ROTR(w[i - 15], 7) ^ ROTR(w[i - 15], 18) ^ (w[i - 15] >> 3);
        uint s1 = ROTR(w[i - 2], 17) ^ ROTR(w[i - 2], 19) ^ (w[i - 2] >> 10);
        w[i] = w[i - 16] + s0 + w[i - 7] + s1;
    }

    uint a = constants[0], b = constants[1], c = constants[2], d = constants[3];
    uint e = constants[4], f = constants[5], g = constants[6], h = constants[7];
    for (int i = 0; i < 64; i++) {
        uint t1 = h + (ROTR(e, 6) ^ ROTR(e, 11) ^ ROTR(e, 25)) + bitselect(g, f, e) + constants[8 + i] + w[i];
        uint t2 = (ROTR(a, 2) ^ ROTR(a, 13) ^ ROTR(a, 22)) + bitselect(a, b, a ^ c);
        h = g;
        g = f;
        f = e;
        e = d + t1;
        d = c;
        c = b;
        b = a;
        a = t1 + t2;
    }
    vstore8((uint8)(a, b, c, d, e, f, g, h) + vload8(0, constants), gid, digests);
}

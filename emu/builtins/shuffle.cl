/* shuffle and shuffle2. Only the low bits of each index count. */

__for(S: SCALARS, M: 2 4 8 16, N: 2 4 8 16)
__vector(S, N) shuffle(__vector(S, M) x, __vector(__unsigned_of(S), N) indices)
{
    __vector(S, N) result;
    __repeat (I, N) {
        result[I] = x[indices[I] & (M - 1)];
    }
    return result;
}

__for(S: SCALARS, M: 2 4 8 16, N: 2 4 8 16)
__vector(S, N) shuffle2(__vector(S, M) x, __vector(S, M) y, __vector(__unsigned_of(S), N) indices)
{
    return (indices & (__unsigned_of(S))M) != (__unsigned_of(S))0 ? shuffle(y, indices)
                                                                 : shuffle(x, indices);
}

#define BESIDE 100

#define GAIN 2.0f

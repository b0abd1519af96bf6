typedef struct item {
    char tag;
    int id;
    float2 at;
} item;

/* The state and the helpers that all the rest share. */

enum {
    STATUS_RIGHT,
    STATUS_FAULT,
    STATUS_TROUBLE,
    STATUS_INCONCLUSIVE = 4
};
enum {
    MOST_DEVICES = 64,
    MOST_SHOWN = 16,
    TEXT_BYTES = 1024,
    SAVED_LINE_BYTES = 32
};

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static FILE *saved;
static unsigned long checksum = 2166136261UL;

/* For one memory or one argument. */
typedef struct object {
    unsigned char *bytes;
    cl_mem buffer, image;
    int is_copy; /* the buffer is no view of its memory's */
} object;

static object *memory_objects, *arg_objects;

static void *allocate(size_t size)
{
    void *bytes = calloc(size + 1, 1);
    if (!bytes) {
        fputs("out of memory\n", stderr);
        exit(STATUS_TROUBLE);
    }
    return bytes;
}

static void require(cl_int code, const char *call)
{
    if (code != CL_SUCCESS) {
        fprintf(stderr, "%s failed with error %d\n", call, (int)code);
        exit(STATUS_TROUBLE);
    }
}

static unsigned char *expand(blob pattern, size_t size)
{
    unsigned char *bytes = allocate(size);
    for (size_t at = 0; pattern.size && at < size; at += pattern.size) {
        memcpy(bytes + at, pattern.bytes, pattern.size);
    }
    return bytes;
}

static char *join(const char *const *pieces)
{
    size_t length = 0;
    for (size_t i = 0; pieces[i]; i++) {
        length += strlen(pieces[i]);
    }
    char *text = allocate(length), *end = text;
    for (size_t i = 0; pieces[i]; end += strlen(pieces[i++])) {
        memcpy(end, pieces[i], strlen(pieces[i]) + 1);
    }
    return text;
}

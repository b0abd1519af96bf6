/* The device: choosing it, what it may do otherwise, and how long it may take. */

static const char *device_text(cl_device_id id, cl_device_info name, char text[TEXT_BYTES])
{
    memset(text, 0, TEXT_BYTES);
    clGetDeviceInfo(id, name, TEXT_BYTES - 1, text, NULL);
    return text;
}

static int device_has(cl_device_id id, cl_device_info name, const char *part)
{
    char text[TEXT_BYTES];
    return strstr(device_text(id, name, text), part) != NULL;
}

static void print_device(const char *title, cl_device_id id)
{
    char name[TEXT_BYTES], version[TEXT_BYTES], driver[TEXT_BYTES];
    printf("%s: %s (%s; driver %s)\n", title, device_text(id, CL_DEVICE_NAME, name),
           device_text(id, CL_DEVICE_VERSION, version), device_text(id, CL_DRIVER_VERSION, driver));
}

static cl_uint find_devices(cl_device_id devices[MOST_DEVICES])
{
    cl_platform_id platforms[MOST_DEVICES];
    cl_uint platform_count = 0, count = 0;
    clGetPlatformIDs(MOST_DEVICES, platforms, &platform_count);
    for (cl_uint i = 0; i < platform_count && i < MOST_DEVICES && count < MOST_DEVICES; i++) {
        cl_uint more = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST_DEVICES - count, devices + count,
                           &more) == CL_SUCCESS) {
            count += more;
        }
    }
    return count < MOST_DEVICES ? count : MOST_DEVICES;
}

static void list_devices(void)
{
    cl_device_id devices[MOST_DEVICES];
    const cl_uint count = find_devices(devices);
    for (cl_uint i = 0; i < count; i++) {
        char number[16];
        snprintf(number, sizeof number, "%u", (unsigned)i);
        print_device(number, devices[i]);
    }
}

/* With no wish: the device that failed, if it is here, or else the first. */
static void choose_device(const char *wish)
{
    cl_device_id devices[MOST_DEVICES];
    const cl_uint count = find_devices(devices);
    const int is_number = wish && *wish && strspn(wish, "0123456789") == strlen(wish);
    for (cl_uint i = count; i-- > 0;) {
        if (device_has(devices[i], CL_DEVICE_NAME, wish ? wish : launch.failed_device)) {
            device = devices[i];
        }
    }
    if (is_number && strtoul(wish, NULL, 10) < count) {
        device = devices[strtoul(wish, NULL, 10)];
    }
    if (!device && !wish && count) {
        device = devices[0];
    }
    if (!device) {
        fprintf(stderr, count ? "no such device; there are:\n" : "there is no OpenCL device\n");
        list_devices();
        exit(STATUS_TROUBLE);
    }
}

/* Why values that differ may be right all the same, or NULL. */
static const char *find_doubt(void)
{
    cl_uint bits = 0;
    cl_device_fp_config arithmetic = 0;
    clGetDeviceInfo(device, CL_DEVICE_ADDRESS_BITS, sizeof bits, &bits, NULL);
    clGetDeviceInfo(device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof arithmetic, &arithmetic, NULL);
    const int has_failed = *launch.failed_device &&
                           device_has(device, CL_DEVICE_NAME, launch.failed_device) &&
                           device_has(device, CL_DRIVER_VERSION, launch.failed_driver);
    if (*launch.doubt) {
        return launch.doubt;
    }
    if (bits != launch.address_bits) {
        return "the expected values are for addresses of another width";
    }
    if ((launch.needs_subnormals && !(arithmetic & CL_FP_DENORM)) ||
        (launch.needs_full_profile && device_has(device, CL_DEVICE_PROFILE, "EMBEDDED"))) {
        return "this device may round in ways that the expected values do not allow for";
    }
    return launch.needs_sub_group_size && !has_failed ? "the expected values are for one size of "
                                                        "sub-group, and a device may choose another"
                                                      : NULL;
}

static const char hang_message[] = "FAILED: the device has not finished in its time\n";

#ifdef _WIN32
static DWORD WINAPI watch(void *seconds)
{
    Sleep(1000 * *(const unsigned *)seconds);
    fputs(hang_message, stdout);
    fflush(stdout);
    return (DWORD)TerminateProcess(GetCurrentProcess(), STATUS_FAULT);
}

static HANDLE watcher;

/* 0 lifts the limit. */
static void limit_time(unsigned seconds)
{
    static unsigned limit;
    if (watcher) {
        SuspendThread(watcher);
    }
    limit = seconds ? seconds : limit;
    watcher = seconds ? CreateThread(NULL, 0, watch, &limit, 0, NULL) : NULL;
}
#else
static void give_up(int number)
{
    (void)number;
    _exit(write(STDOUT_FILENO, hang_message, sizeof hang_message - 1) < 0 ? STATUS_TROUBLE
                                                                          : STATUS_FAULT);
}

/* 0 lifts the limit. */
static void limit_time(unsigned seconds)
{
    signal(SIGALRM, give_up);
    alarm(seconds);
}
#endif

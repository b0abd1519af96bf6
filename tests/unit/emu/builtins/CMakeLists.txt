twin_suite(builtins twin_accuracy)

constant char greeting[] = GREETING;

kernel void greet(global char *text)
{
    text[get_global_id(0)] = greeting[get_global_id(0)];
}

/* One call, to show what starting and ending a measurement costs. */
#include "tiny.h"

int main(void)
{
    return (int)tiny(-1);
}

// Spins in a member of a class template, inside an inlined function.
#include "spin.h"

namespace shapes
{

inline __attribute__((always_inline)) void measure(long ms)
{
	SPIN(ms);
}

template <typename Side> struct Square {
	KEPT static void area(Side ms)
	{
		measure(ms);
	}
};

} // namespace shapes

int main()
{
	shapes::Square<int>::area(200);
	STAY();
	return 0;
}

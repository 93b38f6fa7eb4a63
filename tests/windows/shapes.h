/* The functions that shapes.cc inlines. */
#pragma once

#define INLINED inline __attribute__((always_inline))

static volatile int sink;

namespace shapes
{
namespace detail
{
INLINED void note(int value)
{
	sink = value;
	sink = sink + 5;
}

INLINED int scale(int value)
{
	note(value);
	if (sink & 1)
		note(value * 3);
	return sink * value;
}
} // namespace detail

template <class Side> struct Square {
	Side side;

	INLINED int area(int factor) const
	{
		sink = factor;
		return side * detail::scale(factor);
	}
};
} // namespace shapes

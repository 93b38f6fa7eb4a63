/* Every kind of name that a C++ function can have, and calls inlined three deep across files. */
#include "shapes.h"

#define KEPT __attribute__((noinline))

extern "C" int _fltused = 0;
void operator delete(void *pointer) noexcept
{
	sink = pointer != nullptr;
}

namespace shapes
{
template <class First, class Second> struct Pair {
	KEPT Pair()
	{
		sink = 1;
	}
	KEPT ~Pair() noexcept
	{
		sink = 2;
	}
	KEPT int operator()(int value) const
	{
		return sink = value;
	}
	KEPT bool operator<(const Pair &) const
	{
		return sink;
	}
	KEPT operator const char *() const
	{
		return sink ? "a" : "b";
	}
	template <int Count> KEPT static void repeat()
	{
		sink = Count;
	}
};

struct Shape {
	KEPT virtual ~Shape()
	{
		sink = 3;
	}
};

KEPT int measure(int count)
{
	Square<int> square{ count };

	for (int i = 0; i < count; i++) {
		sink = square.area(i);
		if (sink > 1000)
			detail::scale(count);
	}
	return square.area(sink);
}
} // namespace shapes

namespace
{
KEPT int hidden(int value)
{
	return sink = value * 7;
}
} // namespace

extern "C" KEPT int __stdcall standard(int a, int b)
{
	return sink = a + b;
}

extern "C" KEPT int __fastcall fast(int a, int b)
{
	return sink = a - b;
}

extern "C" KEPT int __vectorcall vector(int a, int b)
{
	return sink = a * b;
}

extern "C" KEPT int _underscored(int count)
{
	shapes::Pair<shapes::Square<unsigned>, shapes::Square<const char *> > pair;
	shapes::Shape shape;

	pair.repeat<-20>();
	return pair(count) + (pair < pair) + *static_cast<const char *>(pair) + hidden(count);
}

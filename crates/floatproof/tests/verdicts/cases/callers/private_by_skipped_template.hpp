// Templates without an instance call private functions.
// floatproof flags: --kinds divide-by-zero
template <class T> class F {
    T k = 1;
    T recip(T x) { return 1 / x; } // never-safe: divide-by-zero

public:
    T h() { return recip(2); }
    template <class U> T g(U u) { return recip(u); }
};
namespace detail {
inline double r(double x) { return 1 / x; } // never-safe: divide-by-zero
} // namespace detail
template <class It> double all(It b) { return detail::r(*b); }
inline double half() { return detail::r(2); }

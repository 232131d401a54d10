// CUDA's math functions, on the host's libm. They are declared here because <cmath> is slow to compile and would bring
// names that NVRTC does not have.

#define CUDA_DOUBLE_LIBM_1(name)     \
    extern "C" double name(double);  \
    extern "C" float name##f(float); \
    inline float name(float x) { return name##f(x); }

#define CUDA_DOUBLE_LIBM_2(name)            \
    extern "C" double name(double, double); \
    extern "C" float name##f(float, float); \
    inline float name(float x, float y) { return name##f(x, y); }

// A function that libm lacks, computed in double precision.
#define CUDA_DOUBLE_FORMULA(name, formula)                    \
    inline double name(double x) { return formula; }          \
    inline float name##f(float x) { return name(double(x)); } \
    inline float name(float x) { return name##f(x); }

CUDA_DOUBLE_LIBM_1(sqrt) CUDA_DOUBLE_LIBM_1(cbrt) CUDA_DOUBLE_LIBM_1(fabs)
CUDA_DOUBLE_LIBM_1(exp) CUDA_DOUBLE_LIBM_1(exp2) CUDA_DOUBLE_LIBM_1(exp10) CUDA_DOUBLE_LIBM_1(expm1)
CUDA_DOUBLE_LIBM_1(log) CUDA_DOUBLE_LIBM_1(log2) CUDA_DOUBLE_LIBM_1(log10) CUDA_DOUBLE_LIBM_1(log1p)
CUDA_DOUBLE_LIBM_1(sin) CUDA_DOUBLE_LIBM_1(cos) CUDA_DOUBLE_LIBM_1(tan)
CUDA_DOUBLE_LIBM_1(asin) CUDA_DOUBLE_LIBM_1(acos) CUDA_DOUBLE_LIBM_1(atan)
CUDA_DOUBLE_LIBM_1(sinh) CUDA_DOUBLE_LIBM_1(cosh) CUDA_DOUBLE_LIBM_1(tanh)
CUDA_DOUBLE_LIBM_1(erf) CUDA_DOUBLE_LIBM_1(erfc) CUDA_DOUBLE_LIBM_1(lgamma) CUDA_DOUBLE_LIBM_1(tgamma)
CUDA_DOUBLE_LIBM_1(floor) CUDA_DOUBLE_LIBM_1(ceil) CUDA_DOUBLE_LIBM_1(trunc)
CUDA_DOUBLE_LIBM_1(round) CUDA_DOUBLE_LIBM_1(rint)
CUDA_DOUBLE_LIBM_2(pow) CUDA_DOUBLE_LIBM_2(atan2) CUDA_DOUBLE_LIBM_2(hypot) CUDA_DOUBLE_LIBM_2(fmod)
CUDA_DOUBLE_LIBM_2(fmin) CUDA_DOUBLE_LIBM_2(fmax) CUDA_DOUBLE_LIBM_2(copysign) CUDA_DOUBLE_LIBM_2(nextafter)

CUDA_DOUBLE_FORMULA(rsqrt, 1 / sqrt(x))
CUDA_DOUBLE_FORMULA(normcdf, erfc(-x / sqrt(2.0)) / 2)
CUDA_DOUBLE_FORMULA(sinpi, sin(x * acos(-1.0)))
CUDA_DOUBLE_FORMULA(cospi, cos(x * acos(-1.0)))

extern "C" double fma(double, double, double);
extern "C" float fmaf(float, float, float);
extern "C" double ldexp(double, int);
extern "C" float ldexpf(float, int);
extern "C" void sincos(double, double *, double *);
extern "C" void sincosf(float, float *, float *);
extern "C" double nan(const char *);
extern "C" float nanf(const char *);
extern "C" long long llabs(long long);

inline float fma(float x, float y, float z) { return fmaf(x, y, z); }
inline double pow(double x, int n) { return pow(x, double(n)); }
inline float pow(float x, int n) { return powf(x, n); }

template <class Real> bool isfinite(Real x) { return __builtin_isfinite(x); }
template <class Real> bool isinf(Real x) { return __builtin_isinf(x); }
template <class Real> bool isnan(Real x) { return __builtin_isnan(x); }
template <class Real> bool signbit(Real x) { return __builtin_signbit(x); }

// Like fmin and fmax, these pass over a NaN.
template <class X, class Y> auto min(X x, Y y) { return y < x || x != x ? y : x; }
template <class X, class Y> auto max(X x, Y y) { return y > x || x != x ? y : x; }
template <class Number> Number abs(Number x) { return x <= 0 ? 0 - x : x; }

// Operations that the compiler must not fuse; on the host none is.
inline double __dadd_rn(double x, double y) { return x + y; }
inline double __dsub_rn(double x, double y) { return x - y; }
inline double __dmul_rn(double x, double y) { return x * y; }
inline float __fadd_rn(float x, float y) { return x + y; }
inline float __fsub_rn(float x, float y) { return x - y; }
inline float __fmul_rn(float x, float y) { return x * y; }

inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }

inline unsigned __umulhi(unsigned x, unsigned y) { return (unsigned long long)x * y >> 32; }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) { return __uint128_t(x) * y >> 64; }
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }

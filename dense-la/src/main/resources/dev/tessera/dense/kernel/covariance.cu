// Kernel matrices, as in Covariance and MaternTable. It follows entries.cu, and the host defines
// the SHAPE_ codes and TABLE_ sizes.

__device__ inline double log_matern(const double* table, double x) {
  if (x == 0) return 0;
  const long long bits = __double_as_longlong(fmax(x, TABLE_SMALLEST));
  const double* series = table + ((bits >> TABLE_PIECE_BITS) - TABLE_FIRST_PIECE) * TABLE_TERMS;
  const double t = (double)(bits & ((1LL << TABLE_PIECE_BITS) - 1)) / (1LL << (TABLE_PIECE_BITS - 1)) - 1;
  double next = 0;
  double afterNext = 0;
  for (int k = TABLE_TERMS - 1; k > 0; k--) {
    const double current = 2 * t * next + (series[k] - afterNext);
    afterNext = next;
    next = current;
  }
  return fmin(0.0, t * next - afterNext + series[0] / 2);
}

__device__ inline double correlation(int shape, double sum, const double* table) {
  if (shape == SHAPE_LINEAR || isnan(sum)) return sum;
  if (shape == SHAPE_RBF || shape == SHAPE_PERIODIC) return exp(-sum / 2);
  const double x = sqrt(sum);
  if (x >= TABLE_LARGEST) return 0;
  if (shape == SHAPE_MATERN) return exp(log_matern(table, x));
  return (shape == SHAPE_MATERN_1_2 ? 1 : shape == SHAPE_MATERN_3_2 ? 1 + x : 1 + x + sum / 3) * exp(-x);
}

// Launch a thread per entry. Each term's parameters are its shape, its variance, where its table
// starts or pi over its period, and a scale for each axis.
extern "C" __global__ void covariance(VIEW(target), int rows, int cols, const double* left, const double* right, int axes,
                                      const double* parameters, int terms, double smallest) {
  const int row = thread_number() % rows;
  const int col = thread_number() / rows;
  if (col >= cols) return;
  double value = 0;
  for (int t = 0; t < terms; t++) {
    const double* term = parameters + t * (3 + axes);
    const int shape = (int)term[0];
    double sum = 0;
    for (int axis = 0; axis < axes; axis++) {
      const double a = left[row + axis * rows];
      const double b = right[col + axis * cols];
      const double scale = term[3 + axis];
      const double apart = (shape == SHAPE_PERIODIC ? sin((a - b) * term[2]) : a - b) * scale;
      sum += shape == SHAPE_LINEAR ? (a * scale) * (b * scale) : apart * apart;
    }
    value += term[1] * correlation(shape, sum, shape == SHAPE_MATERN ? parameters + (int)term[2] : parameters);
  }
  SET(target, row, col, fabs(value) < smallest ? 0 : value);
}

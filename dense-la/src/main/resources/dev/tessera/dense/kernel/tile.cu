// What cuBLAS lacks for tiled Cholesky. The host defines REAL and PANEL ahead of this text.

// Factors the lower triangle of a matrix of order n <= PANEL. Launch one block of PANEL threads,
// each of which owns a row. The status becomes the pivot that failed, counted from firstPivot:
// positive if it was not above zero, negative if it was not finite.
extern "C" __global__ void potrf_panel(REAL* a, int n, int stride, int firstPivot, int* status) {
  __shared__ REAL l[PANEL][PANEL];  // l[column][row], so that neighbouring threads use neighbouring banks
  __shared__ int earlierFailure;
  const int row = threadIdx.x;
  if (row == 0) earlierFailure = *status;
  if (row < n) {
    for (int col = 0; col <= row; col++) l[col][row] = a[row + (long long)col * stride];
  }
  __syncthreads();
  if (earlierFailure != 0) return;

  for (int k = 0; k < n; k++) {
    const bool below = row > k && row < n;
    const REAL pivot = l[k][k];
    if (!(pivot > 0 && isfinite(pivot))) {
      if (row == 0) *status = pivot <= 0 ? firstPivot + k : -(firstPivot + k);
      return;
    }
    const REAL root = sqrt(pivot);
    if (below) l[k][row] /= root;
    if (below || row == k) a[row + (long long)k * stride] = below ? l[k][row] : root;
    __syncthreads();
    if (below) {
      for (int col = k + 1; col <= row; col++) l[col][row] -= l[k][row] * l[k][col];
    }
    __syncthreads();
  }
}

// Sets the part above the diagonal to the mirror image of the part below, or to zero.
// Launch a thread per element.
extern "C" __global__ void fill_upper(REAL* a, int n, int mirror) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = index % n;
  const int col = index / n;
  if (row < col && col < n) a[index] = mirror ? a[col + row * n] : 0;
}

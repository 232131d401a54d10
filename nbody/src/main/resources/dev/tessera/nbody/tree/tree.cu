// A tree walk for each group of bodies, by a block of GROUP threads. They judge as many cells at once, and then
// each sums for its own body. The layouts are those of CellTree, BodyBoxes and Walk.
#define GROUP 64
#define LEAF 16
#define HEADER 8
#define WIDEST 0.64
#define STACK 1024
// The deepest tree. When only this much of the stack is left, cells are opened one at a time.
#define DEPTH 320

struct Cell {
  double x, y, z, reach2, third, fourth, span, mass, first, count, moments[6];
};

struct Source {
  double x, y, z, mass;
};

struct Box {
  double least[3], most[3], limit, first, count, work;
};

template <class Real> struct __align__(16) Near {
  Real x, y, z, mass;
};

template <class Real> struct __align__(16) Far {
  Real x, y, z, mass, xx, xy, xz, yy, yz, zz, third, fourth;
};

template <class Real> struct Sums {
  Real x, y, z, potential, error2, tides;
};

enum Kind { FAR, OPEN, BODIES, NOTHING };

__device__ __forceinline__ double outside(double least, double most, double at) {
  return fmax(0.0, fmax(least - at, at - most));
}

__device__ __forceinline__ Kind judge(const Cell& cell, const Box& box, double softening2) {
  if (cell.mass == 0) return NOTHING;
  const double dx = outside(box.least[0], box.most[0], cell.x);
  const double dy = outside(box.least[1], box.most[1], cell.y);
  const double dz = outside(box.least[2], box.most[2], cell.z);
  const double d2 = dx * dx + dy * dy + dz * dz + softening2, cube = d2 * d2 * d2;
  const double third = cell.third * cell.mass, fourth = cell.fourth * cell.mass;
  const bool suffices = cell.reach2 < WIDEST * d2 && third * third * d2 + fourth * fourth <= box.limit * cube * cube;
  const bool overlaps = cell.count > 0 && cell.first < box.first + box.count && cell.first + cell.count > box.first;
  if (suffices && (!overlaps || dx * dx + dy * dy + dz * dz > 2 * cell.reach2)) return FAR;
  return cell.span > 1 ? OPEN : BODIES;
}

template <class Real> __device__ __forceinline__ void pull(const Near<Real>& me, const Near<Real>& s, Real softening2, Sums<Real>& sum) {
  const Real dx = s.x - me.x, dy = s.y - me.y, dz = s.z - me.z;
  const Real u = rsqrt(dx * dx + (dy * dy + (dz * dz + softening2)));
  const Real potential = s.mass * u, radial = potential * (u * u);
  sum.x += dx * radial;
  sum.y += dy * radial;
  sum.z += dz * radial;
  sum.potential += potential;
  sum.tides += radial;
}

template <class Real> __device__ __forceinline__ void pull(const Near<Real>& me, const Far<Real>& c, Real softening2, Sums<Real>& sum) {
  const Real dx = c.x - me.x, dy = c.y - me.y, dz = c.z - me.z;
  const Real u = rsqrt(dx * dx + (dy * dy + (dz * dz + softening2))), u2 = u * u;
  const Real sx = c.xx * dx + c.xy * dy + c.xz * dz;
  const Real sy = c.xy * dx + c.yy * dy + c.yz * dz;
  const Real sz = c.xz * dx + c.yz * dy + c.zz * dz;
  const Real along = (dx * sx + dy * sy + dz * sz) * u2, trace = c.xx + c.yy + c.zz;
  const Real potential = c.mass * u, monopole = potential * u2, steep = monopole * u2;
  const Real radial = monopole + steep * (Real(7.5) * along - Real(1.5) * trace), aside = -3 * steep;
  const Real third = steep * c.third, fourth = steep * c.fourth * u;
  sum.x += dx * radial + sx * aside;
  sum.y += dy * radial + sy * aside;
  sum.z += dz * radial + sz * aside;
  sum.potential += potential + monopole * (Real(1.5) * along - Real(0.5) * trace);
  sum.error2 += third * third + fourth * fourth;
  sum.tides += monopole;
}

// The threads below this one that have set their bit, in a mask of two words. With GROUP, all of them.
__device__ __forceinline__ int below(const unsigned* mask, int thread) {
  const unsigned long long bits = mask[0] | (unsigned long long)mask[1] << 32;
  return __popcll(thread == GROUP ? bits : bits & ((1ull << thread) - 1));
}

// Positions are taken from an origin. Returns the interactions of a body.
template <class Real>
__device__ int sumOverTree(const Cell* cells, const Source* sources, const Box& box, const Source& origin, double softening2,
                           Sums<double>& total) {
  __shared__ int stack[STACK], leaves[GROUP], nearIndex[GROUP];
  __shared__ unsigned masks[2 * NOTHING];
  __shared__ Far<Real> far[GROUP];
  __shared__ Near<Real> near[GROUP];
  const int thread = threadIdx.x, own = (int)box.first + min(thread, (int)box.count - 1);
  const Near<Real> me = {Real(sources[own].x - origin.x), Real(sources[own].y - origin.y), Real(sources[own].z - origin.z), 0};
  total = {};
  int work = 0;
  if (thread == 0) stack[0] = 0;
  for (int top = 1; top > 0;) {
    const int taken = top > STACK - GROUP - DEPTH ? 1 : min(top, GROUP);
    top -= taken;
    __syncthreads();
    if (thread < 2 * NOTHING) masks[thread] = 0;
    const int index = thread < taken ? stack[top + thread] : 0;
    const Cell& cell = cells[index];
    const Kind kind = thread < taken ? judge(cell, box, softening2) : NOTHING;
    __syncthreads();
    if (kind != NOTHING) atomicOr(&masks[2 * kind + thread / 32], 1u << thread % 32);
    __syncthreads();
    const int place = kind == NOTHING ? 0 : below(masks + 2 * kind, thread);
    if (kind == OPEN) {
      stack[top + 2 * place] = index + 1;
      stack[top + 2 * place + 1] = index + 1 + (int)cells[index + 1].span;
    } else if (kind == BODIES) {
      leaves[place] = index;
    } else if (kind == FAR) {
      const double* s = cell.moments;
      far[place] = {Real(cell.x - origin.x), Real(cell.y - origin.y), Real(cell.z - origin.z), Real(cell.mass), Real(s[0]), Real(s[1]),
                    Real(s[2]), Real(s[3]), Real(s[4]), Real(s[5]), Real(cell.third), Real(cell.fourth)};
    }
    const int farCount = below(masks + 2 * FAR, GROUP), leafCount = below(masks + 2 * BODIES, GROUP);
    top += 2 * below(masks + 2 * OPEN, GROUP);
    __syncthreads();
    Sums<Real> sum = {};
    for (int j = 0; j < farCount; j++) pull(me, far[j], Real(softening2), sum);
    for (int first = 0; first < leafCount; first += GROUP / LEAF) {
      const int leaf = first + thread / LEAF;
      near[thread].mass = 0;
      if (leaf < leafCount && thread % LEAF < cells[leaves[leaf]].count) {
        nearIndex[thread] = (int)cells[leaves[leaf]].first + thread % LEAF;
        const Source s = sources[nearIndex[thread]];
        near[thread] = {Real(s.x - origin.x), Real(s.y - origin.y), Real(s.z - origin.z), Real(s.mass)};
      }
      __syncthreads();
      for (int j = 0; j < GROUP; j++) {
        if (near[j].mass > 0 && nearIndex[j] != own) pull(me, near[j], Real(softening2), sum);
      }
      __syncthreads();
    }
    work += 2 * farCount + LEAF * leafCount;
    total = {total.x + sum.x, total.y + sum.y, total.z + sum.z, total.potential + sum.potential, total.error2 + sum.error2,
             total.tides + sum.tides};
  }
  return work;
}

// Launch a block of GROUP threads for each group. FP32 is tried if the tolerance is above 0, and kept if its rounding was small.
extern "C" __global__ void __launch_bounds__(GROUP)
walk(double* pulls, Box* groups, const double* tree, double softening2, double tolerance) {
  __shared__ int unsound;
  const Cell* const cells = (const Cell*)(tree + HEADER);
  const Source* const sources = (const Source*)(cells + (int)tree[0]);
  const Box box = groups[blockIdx.x];
  Sums<double> sum;
  int work = 0;
  if (threadIdx.x == 0) unsound = tolerance == 0;
  if (tolerance > 0) {
    const Source centre = {(box.least[0] + box.most[0]) / 2, (box.least[1] + box.most[1]) / 2, (box.least[2] + box.most[2]) / 2, 0};
    work = sumOverTree<float>(cells, sources, box, centre, softening2, sum);
    const double radius = (centre.x - box.least[0]) + (centre.y - box.least[1]) + (centre.z - box.least[2]);
    const double size = sqrt(sum.x * sum.x + sum.y * sum.y + sum.z * sum.z);
    const double rounding = (radius * sum.tides + sqrt(sum.potential * sum.tides)) / (1 << 24);
    if (!(rounding < tolerance / 4 * size && size > 1e-10 && size + sum.error2 < 1e30)) atomicOr(&unsound, 1);
  }
  __syncthreads();
  if (unsound) work = sumOverTree<double>(cells, sources, box, Source{}, softening2, sum);
  if (threadIdx.x == 0) groups[blockIdx.x].work = work * box.count;
  if (threadIdx.x >= box.count) return;
  double* const out = pulls + 5 * ((int)box.first + threadIdx.x);
  out[0] = sum.x;
  out[1] = sum.y;
  out[2] = sum.z;
  out[3] = sum.potential;
  out[4] = sum.error2;
}

/* A mix of loops, branches, switches and small functions, so that many optimisations have something to act on. */
#include <stddef.h>
#include <string.h>

typedef struct node { int key; struct node *left, *right; } node;

static int clamp(int value, int low, int high) { return value < low ? low : value > high ? high : value; }

static void swap(int *a, int *b) { int kept = *a; *a = *b; *b = kept; }

static int partition(int *items, int count) {
    int boundary = 0;
    for (int i = 0; i < count - 1; i++)
        if (items[i] < items[count - 1]) swap(&items[i], &items[boundary++]);
    swap(&items[boundary], &items[count - 1]);
    return boundary;
}

void sort(int *items, int count) {
    if (count < 2) return;
    int pivot = partition(items, count);
    sort(items, pivot);
    sort(items + pivot + 1, count - pivot - 1);
}

int height(const node *tree) {
    if (!tree) return 0;
    int left = height(tree->left), right = height(tree->right);
    return 1 + (left > right ? left : right);
}

const node *find(const node *tree, int key) {
    if (!tree || tree->key == key) return tree;
    return find(key < tree->key ? tree->left : tree->right, key);
}

void multiply(float out[8][8], const float a[8][8], const float b[8][8]) {
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++) {
            out[i][j] = 0;
            for (int k = 0; k < 8; k++) out[i][j] += a[i][k] * b[k][j];
        }
}

void blend(unsigned char *restrict out, const unsigned char *a, const unsigned char *b, size_t count, int mode) {
    for (size_t i = 0; i < count; i++) {
        if (mode == 0) out[i] = clamp(a[i] + b[i], 0, 255);
        else if (mode == 1) out[i] = clamp(a[i] - b[i], 0, 255);
        else out[i] = (a[i] + b[i]) / 2;
    }
}

static int stencil(const int *row, int at, int radius) {
    int total = 0;
    for (int offset = -radius; offset <= radius; offset++) total += row[at + offset];
    return total / (2 * radius + 1);
}

void smooth(int *restrict out, const int *row, int count) {
    for (int at = 2; at < count - 2; at++) out[at] = stencil(row, at, 2) - stencil(row, at, 1);
}

unsigned checksum(const unsigned char *bytes, size_t count) {
    unsigned state = ~0u;
    while (count--) {
        state ^= *bytes++;
        for (int bit = 0; bit < 8; bit++) state = state >> 1 ^ (state & 1 ? 0xEDB88320u : 0);
    }
    return ~state;
}

int evaluate(const char *program) {
    int stack[32] = {0}, top = 1;
    for (; *program && top > 0 && top < 31; program++) switch (*program) {
        case '+': top--; stack[top] += stack[top + 1]; break;
        case '-': top--; stack[top] -= stack[top + 1]; break;
        case '*': top--; stack[top] *= stack[top + 1]; break;
        case '/': top--; stack[top] /= stack[top + 1] ? stack[top + 1] : 1; break;
        case '.': top++; stack[top] = stack[top - 1]; break;
        case ',': swap(&stack[top], &stack[top - 1]); break;
        default: stack[++top] = clamp(*program - '0', 0, 9);
    }
    return stack[top];
}

int distance(const char *a, const char *b) {
    int costs[65], width = clamp(strlen(b), 0, 64);
    for (int j = 0; j <= width; j++) costs[j] = j;
    for (; *a; a++) {
        int diagonal = costs[0]++;
        for (int j = 1; j <= width; j++) {
            int best = diagonal + (*a != b[j - 1]);
            diagonal = costs[j];
            costs[j] = clamp(best, 0, 1 + (costs[j] < costs[j - 1] ? costs[j] : costs[j - 1]));
        }
    }
    return costs[width];
}

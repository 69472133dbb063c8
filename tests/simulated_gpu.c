// A ggml device that llama.cpp takes for a GPU. It has its own memory, which can run out, and computes on the CPU.
// The structures follow ggml-backend-impl.h, which is not installed.
#include <stdio.h>
#include <stdlib.h>

#include "ggml-backend.h"
#include "ggml-cpu.h"

struct ggml_backend_buffer_type { void *iface[8]; ggml_backend_dev_t device; void *context; };
struct ggml_backend_buffer { void *iface[14]; ggml_backend_buffer_type_t buft; void *context; size_t size; };
struct ggml_backend { void *guid; void *iface[16]; ggml_backend_dev_t device; };
struct ggml_backend_device { void *iface[15]; ggml_backend_reg_t reg; void *context; };

struct gpu {
    int64_t free, total;  // the first four are read and set from Python
    bool flash_attention, per_sequence_attention;
    char name[24], description[64];
    struct ggml_backend_device device;
    struct ggml_backend_buffer_type buft;
};

static ggml_backend_dev_t cpu(void) { return ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_CPU); }
static struct gpu *of(ggml_backend_dev_t device) { return device->context; }
static const char *name(ggml_backend_dev_t device) { return of(device)->name; }
static const char *description(ggml_backend_dev_t device) { return of(device)->description; }
static const char *buft_name(ggml_backend_buffer_type_t buft) { return name(buft->device); }
static int type(void) { return GGML_BACKEND_DEVICE_TYPE_GPU; }
static ggml_backend_buffer_type_t buft(ggml_backend_dev_t device) { return &of(device)->buft; }
static bool supports_buft(ggml_backend_dev_t device, ggml_backend_buffer_type_t other) { return other == buft(device); }

static void memory(ggml_backend_dev_t device, size_t *free, size_t *total) {
    *free = of(device)->free;
    *total = of(device)->total;
}

static void props(ggml_backend_dev_t device, struct ggml_backend_dev_props *props) {
    *props = (struct ggml_backend_dev_props){.name = name(device), .type = type()};
    memory(device, &props->memory_free, &props->memory_total);
}

static ggml_backend_t init(ggml_backend_dev_t device) {
    ggml_backend_t backend = ggml_backend_cpu_init();
    backend->device = device;
    return backend;
}

static bool supports_op(ggml_backend_dev_t device, const struct ggml_tensor *op) {
    if (op->op != GGML_OP_FLASH_ATTN_EXT) return ggml_backend_dev_supports_op(cpu(), op);
    return op->src[5] ? of(device)->per_sequence_attention : of(device)->flash_attention;
}

// As CUDA does, it fetches weights from the CPU for any batch of 32 tokens or more.
static bool offload_op(ggml_backend_dev_t device, const struct ggml_tensor *op) {
    return op->op != GGML_OP_GET_ROWS && op->ne[op->op == GGML_OP_MUL_MAT_ID ? 2 : 1] >= 32;
}

static void (*free_on_cpu)(ggml_backend_buffer_t);

static void release(ggml_backend_buffer_t buffer) {
    of(buffer->buft->device)->free += buffer->size;
    free_on_cpu(buffer);
}

static ggml_backend_buffer_t allocate(ggml_backend_buffer_type_t buft, size_t size) {
    if ((int64_t)size > of(buft->device)->free) return NULL;
    of(buft->device)->free -= size;
    ggml_backend_buffer_t buffer = ggml_backend_buft_alloc_buffer(ggml_backend_cpu_buffer_type(), size);
    free_on_cpu = buffer->iface[0];
    buffer->iface[0] = release;
    buffer->buft = buft;
    return buffer;
}

static size_t cpu_alignment(void) { return ggml_backend_buft_get_alignment(ggml_backend_cpu_buffer_type()); }

struct gpu *simulated_gpu(const char *label) {
    struct gpu *gpu = calloc(1, sizeof *gpu);
    snprintf(gpu->name, sizeof gpu->name, "%p", (void *)gpu);  // llama.cpp tells buffer types apart by name
    snprintf(gpu->description, sizeof gpu->description, "%s", label);
    gpu->buft = (struct ggml_backend_buffer_type){{buft_name, allocate, NULL, cpu_alignment}, &gpu->device};
    gpu->device = (struct ggml_backend_device){
        {name, description, memory, type, props, init, buft, NULL, NULL, supports_op, supports_buft, offload_op},
        ggml_backend_cpu_reg(),
        gpu,
    };
    return gpu;
}

ggml_backend_dev_t device_of(struct gpu *gpu) { return &gpu->device; }

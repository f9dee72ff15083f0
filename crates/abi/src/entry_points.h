
/* Each directive first waits as its `wait` clause says. */
void ox_begin_compute(OxDirective *directive);
void ox_end_compute(OxDirective *directive);
void ox_begin_data(OxDirective *directive);
void ox_end_data(OxDirective *directive);
void ox_enter_data(OxDirective *directive);
void ox_exit_data(OxDirective *directive);
void ox_update(OxDirective *directive);
void ox_declare_data(OxDirective *directive);
void ox_host_data(OxDirective *directive);
void ox_wait(OxDirective *directive);

/* A null type means the current one, and OX_CURRENT_DEVICE no number. */
void ox_init(const OxSite *site, const char *type, long number);
void ox_shutdown(const OxSite *site, const char *type, long number);
void ox_set_device(const OxSite *site, const char *type, long number);
void ox_set_default_queue(const OxSite *site, long queue);

/* Whether the directive's data clauses would find everything on the device, and so move nothing. */
int ox_is_all_present(const OxDirective *directive);

/* Device code may aim the device's copy of a pointer elsewhere. These let a compute construct that does not run
   on the host follow that copy. ox_followed gives the host address that the pointer then stands for, and
   ox_follow changes the operands that a route leads to. A digest changes when the route's end does. */
void *ox_followed(const OxSite *site, const void *pointer, int is_named, int is_on_host);
void ox_follow(const OxSite *site, long *operands, const OxRoute *routes, long count, int is_on_host);
unsigned long ox_digest(const OxSite *site, const long *operands, const OxRoute *route, int is_on_host);

/* Such a pointer may lead to memory that only the device has. Then this copies that to `value` and returns `value`,
   and otherwise it returns `address`. */
const void *ox_peek(const OxSite *site, const void *address, void *value, long bytes, int is_on_host);

/* Whether the compute construct that has begun runs GPU forms. */
int ox_is_on_gpu(const OxDirective *directive);

/* The rest stand between ox_begin_compute and ox_end_compute. */
void ox_launch(OxDirective *directive, const OxLaunch *launch);

/* Copy between `value` and what the region sees at a host address: the device copy if there is one,
   after the queue's earlier work. A null address reads as zeros. ox_read returns `value`. */
void *ox_read(OxDirective *directive, const void *host, void *value, long bytes);
void ox_write(OxDirective *directive, void *host, const void *value, long bytes);

/* Tells the `check` device where the kernel first uses the scalar that the next ox_read fetches for it. */
void ox_note_use(const char *name, unsigned line, int is_conditional);

/* Give `data`, which has no host copy, device memory for its dense dimensions; and take it back. */
void ox_begin_temporary(OxDirective *directive, OxData *data);
void ox_end_temporary(OxDirective *directive, OxData *data);

/* The back end replaces each call with the code that it makes from `function`, a kernel's GPU or CPU form.
   Profilers show `name`. */
const void *ox_gpu_code(void (*function)(void), const char *name);
const void *ox_cpu_code(void (*function)(void), const char *name);

/* Says how the program was built, before anything else runs. */
void ox_configure(unsigned options);

/* CUDA Fortran. `where` is "FILE:LINE: NAME", for messages. */

/* Replaces the block from malloc at `*data` with one of this kind, which `free` takes too. Gives a cudaError.
   If there is no pinned memory, the block stays. */
int ox_cuda_adopt(void **data, long bytes, long kind, long flags, const char *where);

/* Each side, in any memory, is: the first element's address, an element's bytes, the rank, and then each
   dimension's extent and stride in bytes. A scalar fills an array. */
void ox_cuda_assign(const long *to, const long *from, const char *where);

/* Each launch takes the newest chevrons that no other has taken. All its arguments are OX_VALUE, and its
   `threads` is its launch bound or 0. */
void ox_cuda_configure(const OxChevrons *chevrons);
void ox_cuda_launch(const OxLaunch *launch);

/* Lets the API find a kernel by the host procedure that launches it. `code` is from ox_gpu_code. */
void ox_cuda_register(void (*procedure)(void), const OxKernel *kernel, const void *code);

/* What Rust cannot do: the entry point that R looks for, and both ends of R's jumps.
 *
 * R leaves a call by longjmp on an error, a time limit or Ctrl-C, and a jump over Rust's frames
 * would leave its threads running. So `epiprism_guard` stops the jump, Rust returns in the ordinary
 * way, and R's rust() then calls `resume_jump`. See "Condition handling and cleanup code" in
 * Writing R Extensions. */
#include <setjmp.h>
#include <stddef.h>

typedef struct SEXPREC *SEXP;
typedef struct { const char *name; SEXP (*call)(SEXP); int arguments; } Routine;

SEXP R_MakeUnwindCont(void);
SEXP R_UnwindProtect(SEXP (*)(void *), void *, void (*)(void *, int), void *, SEXP);
void R_ContinueUnwind(SEXP);
void R_PreserveObject(SEXP);
int R_registerRoutines(void *, const void *, const void *, const void *, const Routine *);
void R_init_epiprism_extendr(void *dll);
void register_extendr_panic_hook(void);

/* Where the stopped jump was going, and what it carried. */
static SEXP jump;

static void stop_jump(void *guard, int jumping) {
    if (jumping) longjmp(*(jmp_buf *) guard, 1);
}

/* Calls body(data), and tells whether R jumped out of it. */
int epiprism_guard(SEXP (*body)(void *), void *data) {
    jmp_buf guard;
    if (setjmp(guard)) return 1;
    R_UnwindProtect(body, data, stop_jump, &guard, jump);
    return 0;
}

static SEXP resume_jump(SEXP unused) {
    R_ContinueUnwind(jump);
    return unused;
}

void R_init_epiprism(void *dll) {
    static const Routine externals[] = {{"resume_jump", resume_jump, 0}, {NULL, NULL, 0}};
    R_PreserveObject(jump = R_MakeUnwindCont());
    R_registerRoutines(dll, NULL, NULL, NULL, externals);
    register_extendr_panic_hook();
    R_init_epiprism_extendr(dll);
}

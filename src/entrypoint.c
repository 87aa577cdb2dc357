/* R looks for R_init_epiprism; the routines are registered on the Rust side. */
void R_init_epiprism_extendr(void *dll);
void register_extendr_panic_hook(void);

void R_init_epiprism(void *dll) {
    register_extendr_panic_hook();
    R_init_epiprism_extendr(dll);
}

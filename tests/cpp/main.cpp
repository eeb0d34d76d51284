int run_type_tests();
int run_store_tests();
int run_conformance_tests();

int main() { return run_type_tests() + run_store_tests() + run_conformance_tests(); }

/* Sorts keys and values from C. Equal keys keep the order in which they were pushed. */
#include <gpusort/gpusort.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(gpusort_status status) {
  if (status == GPUSORT_OK) return;
  fprintf(stderr, "%s\n", gpusort_last_error());
  exit(1);
}

int main(void) {
  static const char* const pairs[][2] = {{"pear", "3"}, {"fig", "4"}, {"apple", "1"}, {"fig", "2"}};

  gpusort_layout* layout = NULL;
  gpusort_options* options = NULL;
  gpusort_sorter* sorter = NULL;
  check(gpusort_layout_create(GPUSORT_FORMAT_KEY_VALUE, 0, &layout));
  check(gpusort_options_create(&options));
  check(gpusort_options_set(options, GPUSORT_MEMORY, 64 << 20));
  check(gpusort_sorter_create(layout, options, &sorter));
  gpusort_options_destroy(options);
  gpusort_layout_destroy(layout);

  for (size_t i = 0; i < sizeof pairs / sizeof *pairs; ++i) {
    check(gpusort_sorter_push_pair(sorter, pairs[i][0], strlen(pairs[i][0]), pairs[i][1],
                                   strlen(pairs[i][1])));
  }
  check(gpusort_sorter_finish(sorter));

  const char* gap = "";
  gpusort_batch batch;
  while (check(gpusort_sorter_pull(sorter, &batch)), batch.bytes > 0) {
    for (gpusort_pair pair; gpusort_batch_take_pair(&batch, &pair); gap = " ") {
      printf("%s%.*s=%.*s", gap, (int)pair.key_bytes, (const char*)pair.key, (int)pair.value_bytes,
             (const char*)pair.value);
    }
  }
  puts("");
  gpusort_sorter_destroy(sorter);
  return 0;
}

/* More pages than the counters can count go from reader to writer, and past both ends of compute.
 */
enum { NUMBERED, TO_COMPUTE, FROM_COMPUTE };
enum { BUFFER_PAGES = 4, PAGES = COUNT_MASK + 1 + 16 * BUFFER_PAGES };

// Counts a thread's allocations.
#pragma once

/// How often this thread has called `operator new`.
long allocations();

// Links to local scans and recordings lead outside the site, and work only from a file: URL.
"use strict";

if (location.protocol !== "file:") {
  for (const link of document.querySelectorAll("a[href^='../../../../']")) link.remove();
}

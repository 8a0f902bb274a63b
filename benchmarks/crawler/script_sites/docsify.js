window.$docsify = { noEmoji: true };
await import("docsify/lib/docsify.js");

// web-tree-sitter reads `import.meta.url`, which a CommonJS bundle lacks.
export const importMetaUrl = require('node:url').pathToFileURL(__filename).href;

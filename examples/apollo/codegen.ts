import type { CodegenConfig } from "@graphql-codegen/cli";

const config: CodegenConfig = {
  // A running server's URL works here too: the schema needs no token.
  schema: "../../schema.graphqls",
  documents: "src/*.graphql",
  generates: {
    "src/generated/": {
      preset: "client",
      presetConfig: { fragmentMasking: false },
      config: {
        scalars: { Date: "string", YearMonth: "string", DateTime: "string", Long: "number" },
        strictScalars: true,
        enumsAsTypes: true,
        useTypeImports: true,
      },
    },
  },
  emitLegacyCommonJSImports: false,
};

export default config;

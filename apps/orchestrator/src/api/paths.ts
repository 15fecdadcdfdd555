/** The REST API and MCP read their bodies, and word their HTTP errors, in one way. */
export const isApiPath = (url: string) => /^\/(api\/|mcp\/?(\?|$))/.test(url);

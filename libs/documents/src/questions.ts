const ADDRESS = /^(?:(?:please )?ask .{0,20}?(?:expert|advisor)\b|[请问].{0,6}?(?:专家|顾问))/i;
const NEXT_QUESTION =
  /[?？!！;；。\n]|\.\s|\s(?:and|also)\s|,\s(?=(?:how|what|which|where|when|why|is|are|do|does|can|tell)\b)|[和与]|另外|还有|以及|顺便|并且|[，,](?=[^，,]{0,30}(?:吗|多少|怎|如何|什么|哪))/i;
const MAX_QUESTIONS = 20;

/** One message may hold several questions, or a greeting and a story around one. */
export function questionsIn(message: string): string[] {
  const parts = message.replace(ADDRESS, '').split(NEXT_QUESTION);
  return parts
    .map((part) => part.trim())
    .filter(Boolean)
    .slice(0, MAX_QUESTIONS);
}

description: Writes a finished article or blog post about a topic, researched, cited and edited. 围绕一个主题撰写文章。
tags: [write, article, blog post, essay, content, 写作, 撰写, 文章, 创作]
examples:
  - Write an article about machine learning in hospitals
  - I need a blog post on remote work
  - Create content about renewable energy
  - Could you write a short essay on how technology is changing schools?
  - Produce a well-sourced piece about drug discovery
  - Draft an article about the future of AI
  - Compose an article covering student privacy
  - Write something about artificial intelligence for our newsletter
  - Put together an essay on what AI means for nurses
  - Research electric cars and write an article about them
  - 先调研智能家居，然后写一篇文章
  - 写一篇介绍人工智能辅助诊断的文章
  - 帮我写篇关于远程办公的短文
  - 请撰写一篇有关新能源的科普文章
  - 以个性化学习为主题创作一篇文章
  - 给公众号生成一篇关于数据隐私的推文
  - 来一篇讲智能技术在各行业应用的博客文章

inputs:
  topic: { type: string, description: What the article is about }

steps:
  # Sent as text, so that the researcher takes the topic out of a whole request.
  - id: research
    skill: researcher/research
    input: ${input.topic}

  - id: write
    needs: [research]
    when: ${steps.research.data.found}
    skill: writer/write
    input:
      topic: ${steps.research.data.topic}
      language: ${steps.research.data.language}
      findings: ${steps.research.data.findings}

  - id: edit
    needs: [research, write]
    when: ${steps.research.data.found}
    skill: editor/edit
    input:
      topic: ${steps.research.data.topic}
      language: ${steps.research.data.language}
      findings: ${steps.research.data.findings}
      article: ${steps.write.data.article}

# With nothing found there is no article, and the researcher says so.
output: '${steps.research.data.found ? steps.edit.data : steps.research.data}'
answer: '${steps.research.data.found ? steps.edit.text : steps.research.text}'

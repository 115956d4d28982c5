package dev.tickmint.spring;

import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/**
 * Leads to the generators from objects that another library makes by itself, such as
 * ShardingSphere's algorithms. Applications have no use for it.
 */
public final class RunningApplication implements BeanFactoryPostProcessor, DisposableBean {
  private static final Deque<RunningApplication> RUNNING = new ConcurrentLinkedDeque<>();

  private volatile BeanFactory beans;
  private volatile Generators generators;

  RunningApplication() {}

  /** The generators of the application that started last and is still running. */
  public static Optional<Generators> generators() {
    return Optional.ofNullable(RUNNING.peekLast()).map(RunningApplication::own);
  }

  private Generators own() {
    if (generators == null) {
      generators = beans.getBean(Generators.class);
    }
    return generators;
  }

  @Override
  public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
    this.beans = beans;
    RUNNING.add(this);
  }

  @Override
  public void destroy() {
    RUNNING.remove(this);
  }
}
